name: a door that opens with no direction announced, while a call waits elsewhere, is reported
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 3 FRONT, where: there.floor != here.floor}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 60000, every: 200ms}
  - {send: DesiredFloor 1 $(here.side) STOP, every: 50ms}
  - press: CarCall_$(there)
  - {expect_violation: lantern, within: $(3 + stroke + service.call_grace + service.lantern_deadline)s}
  # DesiredFloor comes from the wrong sender.
  - expect_violation: bus-contract
