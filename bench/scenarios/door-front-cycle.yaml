name: the front door opens fully, dwells, closes, and echoes its motors
let:
  here: {near: 1 FRONT, where: here.side == Front}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: wire.DoorMotor_Front_* == OPEN and bus.DoorMotor_Front_* == OPEN, within: 3500ms}
  - {expect: bus.DoorOpened_Front_*, within: $(1 + stroke)s, for: 300ms}
  - {expect: wire.DoorMotor_Front_* == CLOSE and bus.DoorMotor_Front_* == CLOSE, within: $(16 + stroke / 4)s}
  - {expect: plant.doors_closed, within: $(1 + stroke)s, for: 500ms}
always:
  - plant.gap_back == 0
