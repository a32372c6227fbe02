name: the lantern of the announced direction is lit while a door is open
let:
  here: {near: 4 FRONT, where: 1 < here.floor < floors}
start: {floor: $(here.floor)}
monitors: {open-without-call: off, lantern: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 15000, every: 200ms}
  - {send: DesiredFloor $(here.floor) NONE UP, every: 50ms}
  - {expect: wire.CarLantern_* == false, for: 1s}
  - {send: DesiredFloor $(here.floor) $(here.side) UP, every: 50ms}
  - {expect: wire.CarLantern_Up and not wire.CarLantern_Down, within: $(2.5 + stroke / 4)s}
  # Naming a floor below announces DOWN, whatever is to follow there.
  - {send: DesiredFloor 1 $(here.side) UP, every: 50ms}
  - {expect: wire.CarLantern_Down and not wire.CarLantern_Up, within: 1500ms, for: 500ms}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: wire.CarLantern_* == false, within: 1500ms, for: 500ms}
