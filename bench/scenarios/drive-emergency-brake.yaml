name: the drive commands STOP after the emergency brake
let:
  there: {near: top FRONT, where: there.floor == floors}
  speed: min(1, 0.8 * peak(there.height))
steps:
  - press: CarCall_$(there)
  - {expect: plant.speed_m_s > $(speed), within: $(4 + ramp(drive.slow) + ramp(speed))s}
  - send: EmergencyBrake true
  - {expect_violation: brake-commanded, within: 100ms}
  - {expect: wire.Drive.speed == STOP, within: $(2 + speed / drive.emergency_braking + ramp(speed))s, for: 1s}
