name: the indicator shows each floor on the way down
let:
  here: {near: top FRONT, where: here.floor == floors}
  there: {near: 6 FRONT, where: there.floor < floors - 1 or there.floor == 1}
start: {floor: $(here.floor)}
steps:
  - press: CarCall_$(there)
  - {expect: wire.CarPositionIndicator == $(floors), within: 1s}
  - {if: floors > 2, expect: plant.position_m < $(here.height - floor_height), within: $(3 + trip(here.height - there.height))s}
  - {if: floors > 2, expect: wire.CarPositionIndicator == $(floors - 1), within: 700ms}
  - {expect: not plant.doors_closed, within: $(4 + stroke + trip(here.height - there.height))s}
  - {expect: wire.CarPositionIndicator == $(there.floor), for: 500ms}
