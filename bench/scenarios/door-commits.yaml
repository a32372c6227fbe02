name: a door opens fully though the hallway is withdrawn at once
let:
  here: {near: 1 FRONT}
start: {floor: $(here.floor)}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 3000, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(1 + stroke)s}
  # Nobody called for it.
  - expect_violation: open-without-call
