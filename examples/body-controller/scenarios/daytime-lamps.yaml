description: The daytime lamps burn while the engine runs, in any gear.
tags: [smoke, lamps]
requirements: [BCM-1]
matrix: {rpm: [500, 6000], gear: [PARK, DRIVE]}
steps:
  - set: EngineData Rpm=$rpm Gear=$gear
  - {expect: bus.Lamps.Daytime == ON, within: 100ms, for: 100ms}
  - set: EngineData Rpm=499
  - {expect: bus.Lamps.Daytime == OFF, within: 100ms}
