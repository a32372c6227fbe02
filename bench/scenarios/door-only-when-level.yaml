name: a door stays shut until the car is level and has stopped
let:
  here: {near: 7 FRONT, where: here.floor > 1}
  # Within the floor zone, unless the car counts as level all through that.
  short: if(hoistway.levelling, 0.6 * hoistway.floor_zone + 0.4 * hoistway.level_tolerance, 2 * hoistway.floor_zone)
start: {position: $(here.height - short)m}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {force: 0m/s, for: 1500ms}
  - {send: DesiredFloor $(here.floor) BOTH STOP, every: 50ms}
  - {expect: wire.DoorMotor_* != OPEN, for: 1500ms}
  - {expect: plant.gap_front > 0 or plant.gap_back > 0, within: $(2 + trip(short))s}
  - expect: plant.level and plant.speed_m_s == 0
