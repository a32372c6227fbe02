name: the lift delivers after the dispatcher loses power while the car moves
let:
  there: {near: 3 FRONT, where: there.floor > 1}
  speed: min(1.5, 0.8 * peak(there.height))
passengers: [0s 0 FRONT $(there.floor) $(there.side)]
steps:
  - {expect: plant.speed_m_s > $(speed), within: $(6 + people.door_look + people.lamp_look + ramp(drive.slow) + ramp(speed))s}
  - {power_off: dispatcher, for: 2s}
  - {expect: bus.DesiredFloor.age > 1s, within: 1100ms}
