name: the dispatcher keeps an announced direction until the doors shut
let:
  here: {near: 4 FRONT, where: 1 < here.floor < floors}
  above: {near: 7 FRONT, where: above.floor > here.floor}
  below: {near: 3 FRONT, where: below.floor < here.floor}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_Up
  - {expect: not plant.doors_closed, within: $(3 + stroke)s}
  - press: CarCall_$(above)
  - expect: >-
      bus.DesiredFloor.floor > $(here.floor)
      or (bus.DesiredFloor.floor == $(here.floor) and bus.DesiredFloor.direction == UP)
    within: 2500ms
  - press: CarCall_$(below)
  - {if: below.floor > 1, press: HallCall_$(below)_Down}
  # Whichever comes first, the doors must be shut by then.
  - expect: >-
      plant.doors_closed or bus.DesiredFloor.floor < $(here.floor)
      or (bus.DesiredFloor.floor == $(here.floor) and bus.DesiredFloor.direction != UP)
    within: $(17 + 2 * stroke)s
  - expect: plant.doors_closed
