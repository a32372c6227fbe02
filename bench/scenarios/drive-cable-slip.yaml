name: the drive levels again after cable slip, with the door open
needs: hoistway.levelling
let:
  here: {near: 3 FRONT}
  tolerance: hoistway.level_tolerance
  slip: min(3 * tolerance, 0.3 * tolerance + 0.7 * min(hoistway.floor_zone, service.level_limit))
  time: 1.1 + slip / drive.level + 2 * drive.level / drive.acceleration
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: plant.gap_$(here.side) > 10, within: $(3 + stroke)s}
  - slip: $(slip)m
  - {expect: plant.level, within: $(time)s}
  - {expect: plant.level and plant.speed_m_s == 0, within: $(time)s}
  - wait: 500ms
  - slip: $(-slip)m
  - {expect: plant.level, within: $(time)s}
