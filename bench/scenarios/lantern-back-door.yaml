name: the lantern is lit for the back door too, and goes dark when that shuts
let:
  here: {near: 7 BACK, where: here.side == Back}
  way: if(here.floor > 1, Down, Up)
  there: {near: 3 FRONT, where: there.floor < here.floor or here.floor == 1 < there.floor}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(way)
  - {expect: not plant.doors_closed, within: $(3 + stroke)s}
  - press: CarCall_$(there)
  - {expect: wire.CarLantern_$(way), within: 3s}
  - {expect: plant.doors_closed, within: $(17 + 2 * stroke)s}
  - {expect: wire.CarLantern_* == false, within: 1500ms}
