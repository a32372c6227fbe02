description: The engine falls silent, briefly and then for long.
tags: [faults]
requirements: [BCM-5]
steps:
  - set: EngineData Rpm=900
  - {expect: bus.Lamps.Daytime == ON, within: 100ms}
  - {silence: EngineData, for: 50ms}
  - {expect: bus.Lamps.Daytime == ON, for: 200ms}
  - {silence: EngineData, for: 500ms}
  - wait: 400ms
  - {expect_output: EngineData is back, within: 300ms}
  - {expect: bus.Lamps.Daytime == ON, within: 100ms}
rules:
  - name: the daytime lamps go out when the engine falls silent
    when: bus.EngineData.age > 100ms
    then: bus.Lamps.Daytime == OFF
    within: 60ms
