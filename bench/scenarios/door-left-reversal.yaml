name: both leaves reopen for a reversal on the left one
let:
  here: {near: 1 FRONT}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 500, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE and plant.gap_$(here.side) < 80, within: $(3 + 2 * stroke)s}
  - {stick: DoorReversal_$(here.side)_Left, at: true, for: $(0.1 + safety.reversal_deadline)s}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: $(safety.reversal_deadline)s}
