description: The doors lock as the car speeds up, and open again only when it is parked.
tags: [locks]
requirements: [BCM-3]
steps:
  - set: EngineData Rpm=900 Gear=DRIVE Speed=14
  - {expect: not bus.BcmStatus.Locked, within: 200ms, for: 300ms}
  - {set: EngineData Speed=50, over: 500ms}
  - {expect: bus.BcmStatus.Locked, within: 300ms}
  - {set: EngineData Speed=0, over: 300ms}
  - {expect: bus.BcmStatus.Locked, for: 600ms}
  - set: EngineData Gear=PARK
  - {expect: not bus.BcmStatus.Locked, within: 200ms}
