name: the drive runs the whole hoistway at Fast, and stops short of its end
description: The hardest case for drive-sequence, use-fast and hoistway-limit.
let:
  here: {near: top FRONT, where: here.floor == floors}
  there: {near: 1 BACK, where: there.floor == 1}
start: {floor: $(here.floor)}
steps:
  - press: CarCall_$(there)
  - {expect: plant.velocity_m_s < $(-0.98 * peak(here.height)), within: $(4 + ramp(drive.slow) + ramp(drive.fast))s}
  - {expect: plant.floor == 1 and plant.gap_$(there.side) > 10, within: $(2 + stroke + trip(here.height))s}
always:
  - plant.position_m > $(-safety.door_zone)
