name: the back door opens fully when it is found part open after a reset
let:
  here: {near: 1 BACK, where: here.side == Back}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 500, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE and plant.gap_$(here.side) < 60, within: $(3 + 2 * stroke)s}
  - reset: DoorControl_$(here.side)_*
  - {send: DesiredDwell_$(here.side) 5000, every: 200ms}
  - {expect: plant.gap_$(here.side) > $(2 * doors.opened_at - 3), within: $(4 + stroke)s}
always:
  - plant.speed_m_s == 0
