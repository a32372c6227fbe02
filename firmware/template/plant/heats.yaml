description: At full power the body nears 70 degrees, with a time constant of 10 s.
steps:
  - set: Heater Duty=100
  - wait: 10s
  - expect: plant.temperature > 51 and plant.temperature < 52
  - set: plant room=0
  - {expect: bus.Reading.Temperature <= 50.5, within: 20s}
