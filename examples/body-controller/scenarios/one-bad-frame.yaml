description: A single bad frame is counted, and changes nothing else.
tags: [faults]
requirements: [BCM-4]
matrix: {part: [checksum, length]}
steps:
  - set: EngineData Rpm=900
  - {expect: bus.Lamps.Daytime == ON and bus.BcmStatus.Rejected == 0, within: 200ms}
  - {corrupt: EngineData, part: $part, frames: 1}
  - {expect: bus.Lamps.Daytime == ON, for: 300ms}
  - expect: bus.BcmStatus.Rejected == 1
