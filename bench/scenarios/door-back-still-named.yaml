name: the back door opens again if its hallway is still named when it shuts
let:
  here: {near: 1 BACK, where: here.side == Back}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 500, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(3 + stroke)s}
  - {expect: plant.doors_closed, within: $(3 + 1.25 * stroke)s}
  - {expect: plant.gap_$(here.side) > 20, within: $(2 + stroke)s}
