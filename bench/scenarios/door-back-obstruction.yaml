name: the back door reopens for an obstruction
let:
  here: {near: 1 BACK, where: here.side == Back}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: bus.DoorOpened_Back_*, within: $(4 + stroke)s}
  - obstruct: back
  - {expect: bus.DoorReversal_Back_Left or bus.DoorReversal_Back_Right, within: $(17 + stroke)s}
  - {expect: wire.DoorMotor_Back_* == OPEN, within: 1s}
  - {expect: bus.DoorOpened_Back_*, within: $(1 + stroke)s}
