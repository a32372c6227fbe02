description: Without the light switch, the low beam comes on.
tags: [faults, lamps]
requirements: [BCM-6]
steps:
  - {expect: bus.Lamps.LowBeam == OFF, within: 100ms}
  - {unplug: Stalk, for: 600ms}
  - {expect: bus.Lamps.LowBeam == ON and bus.BcmStatus.SwitchLost, within: 450ms}
  - {expect: bus.Lamps.LowBeam == OFF, within: 600ms}
