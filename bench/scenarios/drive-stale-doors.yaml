name: the drive stops when the door switches are stale, and then goes on
let:
  there: {near: top FRONT, where: there.floor == floors}
  speed: min(1, 0.5 * peak(there.height))
  # The car may gain speed for 1.5 s before it brakes.
  stop: 1.25 + ramp(min(speed + 1.5 * drive.acceleration, drive.fast)) + ramp(drive.slow)
steps:
  - press: CarCall_$(there)
  - {expect: plant.speed_m_s > $(speed), within: $(4 + ramp(drive.slow) + ramp(speed))s}
  - {drop: DoorClosed, burst: true, for: $(stop)s}
  - {expect: plant.speed_m_s == 0, within: $(stop)s}
  - {expect: plant.speed_m_s > $(0.2 * drive.level + 0.8 * drive.slow), within: $(stop + 6 + ramp(drive.slow))s}
