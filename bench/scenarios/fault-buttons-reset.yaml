name: the lift delivers after the buttons and lamps are reset, and forget their calls
let:
  there: {near: 2 BACK, where: there.floor > 1}
  speed: min(1, 0.8 * peak(there.height))
passengers: [0s 0 FRONT $(there.floor) $(there.side), 0s $(there.floor) $(there.side) $(there.floor) $(there.side)]
steps:
  - {expect: plant.speed_m_s > $(speed), within: $(6 + people.door_look + people.lamp_look + ramp(drive.slow) + ramp(speed))s}
  - {reset: [car, hall], for: 200ms}
  - {expect: wire.CarLight_$(there) == false, within: 100ms}
