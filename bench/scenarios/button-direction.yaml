name: a hall call is served only in the announced direction
let:
  here: {near: 4 FRONT, where: 1 < here.floor < floors}
start: {floor: $(here.floor)}
monitors: {lantern: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 15000, every: 200ms}
  - {send: DesiredFloor $(here.floor) NONE UP, every: 50ms}
  - wait: 1s
  - press: HallCall_$(here)_*
  - wait: 1s
  - {send: DesiredFloor $(here.floor) $(here.side) UP, every: 50ms}
  - {expect: not plant.doors_closed, within: $(2 + stroke)s}
  - {expect: not wire.HallLight_$(here)_Up and not bus.HallCall_$(here)_Up, within: 1500ms}
  # Naming a floor above announces UP, whatever is to follow there.
  - {send: DesiredFloor $(floors) $(here.side) DOWN, every: 50ms}
  - {expect: wire.HallLight_$(here)_Down and bus.HallCall_$(here)_Down, for: 1s}
  - {send: DesiredFloor $(here.floor - 1) $(here.side) UP, every: 50ms}
  - {expect: not wire.HallLight_$(here)_Down and not bus.HallCall_$(here)_Down, within: 1500ms}
