name: an open door serves the calls of its own landing only
let:
  here: {near: 7 BACK}
  there: {near: 2 BACK, where: there.floor != here.floor}
start: {floor: $(here.floor)}
monitors: {lantern: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - wait: 1s
  - press: [HallCall_*, CarCall_*]
  - wait: 1s
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: not plant.doors_closed, within: $(2 + stroke)s}
  - {expect: wire.HallLight_$(here)_* == false and not wire.CarLight_$(here), within: 1500ms}
  - {expect: bus.HallCall_$(here)_* == false and not bus.CarCall_$(here), within: 1s}
  - {expect: wire.HallLight_$(there)_* and wire.CarLight_$(there), for: 1s}
  - if: has_front and has_back
    expect: wire.HallLight_*_$(here.opposite)_* and wire.CarLight_*_$(here.opposite)
