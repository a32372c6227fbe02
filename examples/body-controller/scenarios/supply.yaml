description: The lamps get 12 V from any supply, and a voltage that cannot be true is reported.
tags: [faults, lamps]
requirements: [BCM-7]
steps:
  - set: Supply Voltage=16
  - {expect: bus.Lamps.Duty == 75, within: 250ms}
  - set: Supply Voltage=9
  - {expect: bus.Lamps.Duty == 100, within: 250ms}
  - {stick: Supply.Voltage, at: 40, for: 500ms}
  - {expect: bus.BcmStatus.SupplyFault and bus.Lamps.Duty == 100, within: 350ms}
  - {expect: not bus.BcmStatus.SupplyFault, within: 700ms}
