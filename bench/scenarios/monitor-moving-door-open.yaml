name: a car that moves with a door open is braked
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  speed: 2 * (drive.level + safety.speed_tolerance)
steps:
  - press: HallCall_$(here)_Up
  - {expect: plant.gap_$(here.side) > 12, within: $(3 + stroke)s}
  - force: $(speed)m/s
  - {expect_violation: moving-door-open, within: 100ms}
  - {expect: plant.brake and plant.speed_m_s == 0, within: $(1 + speed / drive.emergency_braking)s}
