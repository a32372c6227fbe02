name: a car that is overloaded on its way is braked
let:
  there: {near: 3 FRONT, where: there.floor > 1}
  speed: min(0.5, 0.8 * peak(there.height))
steps:
  - press: CarCall_$(there)
  - {expect: plant.speed_m_s > $(speed), within: $(4 + ramp(drive.slow) + ramp(speed))s}
  - load: $(car.capacity + 100)lb
  - {expect_violation: moving-overloaded, within: 100ms}
  - {expect: plant.brake and plant.speed_m_s == 0, within: $(1 + speed / drive.emergency_braking)s}
