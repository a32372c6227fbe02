name: a car that runs away is braked
needs: drive.fast * safety.overspeed / 100 < 30
let:
  speed: min(1.05 * drive.fast * safety.overspeed / 100, 30)
steps:
  - wait: 500ms
  - force: $(speed)m/s
  - {expect_violation: overspeed, within: 100ms}
  - {expect: plant.brake and plant.speed_m_s == 0, within: $(1 + speed / drive.emergency_braking)s}
