name: the drive starts only when both doors are closed
let:
  here: {near: 1 BACK}
  there: {near: 3 FRONT, where: there.floor != here.floor}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {if: here.two_doors, send: DesiredDwell_$(here.opposite) 500, every: 200ms}
  - {send: DesiredDwell_$(here.side) 2500, every: 200ms}
  - {send: DesiredFloor $(here.floor) BOTH UP, every: 50ms}
  - {expect: plant.gap_$(here.side) > 10, within: $(2 + stroke)s}
  - {send: DesiredFloor $(there.floor) NONE STOP, every: 50ms}
  - {expect: wire.Drive.speed == SLOW, within: $(8 + 3 * stroke)s}
  - expect: plant.doors_closed
