name: a door that cannot feel an obstruction sets the brake
let:
  here: {near: 1 FRONT, where: here.floor == 1}
faults: [{stick: DoorReversal_$(here.side)_*, at: false}]
steps:
  - press: HallCall_$(here)_Up
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(4 + stroke)s}
  - {obstruct: $(here.side), width: 80%}
  - {expect_violation: reversal-ignored, within: $(17 + stroke + safety.reversal_deadline)s}
