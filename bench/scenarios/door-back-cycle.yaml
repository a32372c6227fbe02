name: the back door opens fully, dwells, closes, and echoes its motors
let:
  here: {near: 1 BACK, where: here.side == Back}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: wire.DoorMotor_Back_* == OPEN and bus.DoorMotor_Back_* == OPEN, within: 3500ms}
  - {expect: bus.DoorOpened_Back_*, within: $(1 + stroke)s, for: 300ms}
  - {expect: wire.DoorMotor_Back_* == CLOSE and bus.DoorMotor_Back_* == CLOSE, within: $(16 + stroke / 4)s}
  - {expect: plant.doors_closed, within: $(1 + stroke)s, for: 500ms}
always:
  - plant.gap_front == 0
