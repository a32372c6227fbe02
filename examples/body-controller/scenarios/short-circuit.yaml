description: The bus is shorted. Afterwards the node works again, and has a trouble code to show for it.
tags: [faults, diagnostics]
requirements: [BCM-5, BCM-8]
steps:
  - set: EngineData Rpm=900
  - {expect: bus.Lamps.Daytime == ON, within: 100ms}
  - {uds: 19 02 08, reply: 59 02 09}
  - {short: bus, for: 300ms}
  - {expect_output: EngineData is lost, within: 250ms}
  - {expect_output: EngineData is back, within: 1s}
  - {expect: bus.Lamps.Daytime == ON and bus.Lamps.age < 30ms, within: 200ms, for: 100ms}
  - {uds: 19 02 08, reply: 59 02 09 C1 00 00 08}
  - uds: 14 FF FF FF
  - {uds: 19 02 08, reply: 59 02 09}
