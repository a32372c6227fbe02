name: each press lights its own lamp and sets its call, and both stay
let:
  here: {near: 1 FRONT, where: here.floor == 1}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredFloor 1 NONE STOP, every: 50ms}
  - wait: 1s
  - press: [HallCall_*_Up, CarCall_*_$(here.side)]
  - expect: wire.HallLight_*_Up and bus.HallCall_*_Up and wire.CarLight_*_$(here.side) and bus.CarCall_*_$(here.side)
    within: 1500ms
  - expect: wire.HallLight_*_Down == false and bus.HallCall_*_Down == false
  - if: has_front and has_back
    expect: wire.CarLight_*_$(here.opposite) == false and bus.CarCall_*_$(here.opposite) == false
  - press: HallCall_*_Down
  - {if: has_front and has_back, press: CarCall_*_$(here.opposite)}
  - {expect: wire.HallLight_* and bus.HallCall_* and wire.CarLight_* and bus.CarCall_*, within: 1500ms, for: 2s}
