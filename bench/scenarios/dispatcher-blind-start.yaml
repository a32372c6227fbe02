name: the dispatcher names no door after a reset until it knows where the car is
let:
  here: {near: 1 FRONT, where: here.floor == 1}
steps:
  - wait: 1s
  - {drop: [CarLevelPosition, AtFloor], burst: true, for: 4s}
  - reset: Dispatcher
  - {press: HallCall_$(here)_Up, for: 4s}
  - {expect: plant.doors_closed, for: 3900ms}
  - {expect: not plant.doors_closed, within: $(4 + stroke)s}
always:
  # A dispatcher that sends nothing meanwhile names no door either.
  - bus.DesiredFloor.hallway == NONE or bus.CarLevelPosition.age < 300ms or bus.DesiredFloor.age > 300ms
