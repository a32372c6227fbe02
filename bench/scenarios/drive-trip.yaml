name: the drive goes through SLOW to FAST and back, levels, and echoes
let:
  there: {near: 3 FRONT, where: there.floor > 1}
  speed: min(1, 0.8 * peak(there.height))
monitors: {stop-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredFloor $(there.floor) NONE STOP, every: 50ms}
  - {expect: wire.Drive.speed == SLOW and wire.Drive.direction == UP, within: 2s}
  - {expect: wire.Drive.speed == FAST, within: $(2 + ramp(drive.slow))s}
  - {expect: bus.Drive.speed == FAST and bus.Drive.direction == UP, within: 1s}
  - {expect: bus.DriveSpeed.speed > $(speed)m/s and bus.DriveSpeed.direction == UP, within: $(1 + ramp(speed))s}
  - {expect: wire.Drive.speed == SLOW, within: $(trip(there.height))s}
  - {expect: plant.floor == $(there.floor) and plant.level and plant.speed_m_s == 0, within: $(trip(there.height))s}
  - {expect: bus.Drive.speed == STOP and bus.DriveSpeed.speed == 0, within: 1500ms}
