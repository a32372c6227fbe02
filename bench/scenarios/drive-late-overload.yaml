name: the drive does not start on a weight from before the doors shut
description: The scenario plays the doors and the dispatcher. The car is overloaded as they shut, and the scale is silent just then.
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 3 FRONT, where: there.floor > here.floor}
monitors: {open-without-call: off}
faults: [power_off: [DoorControl_*, Dispatcher]]
steps:
  - {if: has_front, send: DoorMotor_Front_Left STOP, every: 50ms}
  - {if: has_front, send: DoorMotor_Front_Right STOP, every: 50ms}
  - {if: has_back, send: DoorMotor_Back_Left STOP, every: 50ms}
  - {if: has_back, send: DoorMotor_Back_Right STOP, every: 50ms}
  - {stick: DoorMotor_$(here.side)_*, at: OPEN, for: $(1 + stroke / 2)s}
  - wait: $(0.5 + stroke / 2)s
  - {send: DesiredFloor $(there.floor) NONE STOP, every: 50ms}
  - wait: 500ms
  - {stick: DoorMotor_$(here.side)_*, at: CLOSE}
  # The door is then 60 ms from closed.
  - {expect: plant.gap_$(here.side) < $(2 * doors.closed_at + 6 / doors.travel_time), within: $(1 + stroke)s}
  - {drop: [CarWeight, CarWeightAlarm], burst: true, for: 400ms}
  - {load: $(car.capacity + 100)lb, for: 2s}
  - {expect: plant.speed_m_s > $(0.2 * drive.level + 0.8 * drive.slow), within: $(6 + ramp(drive.slow))s}
  - expect: not plant.overloaded
