name: a car that stops where nobody has called it is reported
description: A call waits elsewhere, so the stop cannot count as parking, however long the trip takes.
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 2 BACK, where: there.floor > here.floor}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredFloor 1 NONE STOP, every: 50ms}
  - press: CarCall_$(here)
  - wait: $(1 + service.call_grace)s
  - {send: DesiredFloor $(there.floor) NONE STOP, every: 50ms}
  - {expect_violation: stop-without-call, within: $(2 + trip(there.height))s}
