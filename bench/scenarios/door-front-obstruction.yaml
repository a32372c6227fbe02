name: the front door reopens for an obstruction
let:
  here: {near: 1 FRONT, where: here.side == Front}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: bus.DoorOpened_Front_*, within: $(4 + stroke)s}
  - obstruct: front
  - {expect: bus.DoorReversal_Front_Left or bus.DoorReversal_Front_Right, within: $(17 + stroke)s}
  - {expect: wire.DoorMotor_Front_* == OPEN, within: 1s}
  - {expect: bus.DoorOpened_Front_*, within: $(1 + stroke)s}
