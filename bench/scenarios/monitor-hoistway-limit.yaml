name: a car that is pushed past the top floor is braked
start: {floor: $(floors)}
faults: [{stick: Drive, at: STOP STOP}]
steps:
  - force: $(drive.slow)m/s
  - {expect_violation: hoistway-limit, within: $(1 + hoistway.limit_distance / drive.slow)s}
  - expect: plant.brake and plant.speed_m_s == 0 and bus.HoistwayLimit_Up
    within: $(1 + drive.slow / drive.emergency_braking)s
