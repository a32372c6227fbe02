name: a door dwells as long as DesiredDwell says for its own hallway
let:
  here: {near: 1 FRONT}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 500, every: 200ms}
  - {if: has_front and has_back, send: DesiredDwell_$(here.opposite) 5000, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(1 + stroke)s}
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE, within: $(1.5 + stroke * (50 - doors.opened_at) / 50)s}
  - {expect: plant.doors_closed, within: $(1 + stroke)s}
  - {send: DesiredDwell_$(here.side) 5000, every: 200ms}
  - {if: has_front and has_back, send: DesiredDwell_$(here.opposite) 500, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(1 + stroke)s, for: 4500ms}
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE, within: $(1.5 + stroke * (50 - doors.opened_at) / 50)s}
