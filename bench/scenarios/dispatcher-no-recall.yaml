name: the dispatcher does not call back a car that it has sent away
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 3 FRONT, where: there.floor > here.floor}
steps:
  - press: CarCall_$(there)
  - {expect: bus.DesiredFloor.floor == $(there.floor), within: 2500ms}
  - press: HallCall_$(here)_Up
  # Whichever comes first, the car must have left by then.
  - {expect: plant.position_m > $(hoistway.floor_zone) or bus.DesiredFloor.floor == 1, within: $(trip(floor_height))s}
  - expect: plant.position_m > $(hoistway.floor_zone)
