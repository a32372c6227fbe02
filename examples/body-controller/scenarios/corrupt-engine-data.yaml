description: Engine data with a wrong checksum, counter or length counts as none.
tags: [faults]
requirements: [BCM-4]
matrix: {part: [checksum, counter, length]}
steps:
  - set: EngineData Rpm=900
  - {expect: bus.Lamps.Daytime == ON, within: 100ms}
  - {corrupt: EngineData, part: $part, for: 500ms}
  - {expect: bus.BcmStatus.EngineLost and bus.BcmStatus.Rejected > 0, within: 300ms}
  - {expect: bus.Lamps.Daytime == ON, within: 600ms}
