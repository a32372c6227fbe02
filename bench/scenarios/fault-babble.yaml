name: the lift delivers after a babbling node has held the bus
let:
  there: {near: 3 FRONT, where: there.floor > 1}
  speed: min(1, 0.8 * peak(there.height))
passengers: [0s 0 FRONT $(there.floor) $(there.side)]
steps:
  - {expect: plant.speed_m_s > $(speed), within: $(6 + people.door_look + people.lamp_look + ramp(drive.slow) + ramp(speed))s}
  - {babble: hall, for: 1s}
  - {expect: bus.CarLevelPosition.age > 900ms, within: 1s}
