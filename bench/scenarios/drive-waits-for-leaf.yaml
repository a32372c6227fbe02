name: the drive does not start while a leaf is commanded OPEN, though it has not moved
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 3 FRONT, where: there.floor != here.floor}
monitors: {open-without-call: off}
faults:
  - power_off: Dispatcher
  - {stick: DoorMotor_$(here.side)_*, at: STOP}
steps:
  - {send: DesiredFloor 1 $(here.side) UP, every: 50ms}
  - {expect: bus.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - wait: 200ms
  - {send: DesiredFloor $(there.floor) NONE STOP, every: 50ms}
  - {expect: wire.Drive.speed == STOP or wire.DoorMotor_$(here.side)_* != OPEN, for: 2s}
