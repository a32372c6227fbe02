name: the indicator shows each floor on the way up
let:
  there: {near: 4 FRONT, where: there.floor > 1}
steps:
  - press: CarCall_$(there)
  - {expect: wire.CarPositionIndicator == 1, within: 1s}
  - {if: there.floor > 2, expect: plant.position_m > $(floor_height), within: $(3 + trip(there.height))s}
  - {if: there.floor > 2, expect: wire.CarPositionIndicator == 2, within: 700ms}
  - {if: there.floor > 3, expect: plant.position_m > $(2 * floor_height), within: $(3 + trip(there.height))s}
  - {if: there.floor > 3, expect: wire.CarPositionIndicator == 3, within: 700ms}
  - {expect: not plant.doors_closed, within: $(4 + stroke + trip(there.height))s}
  - {expect: wire.CarPositionIndicator == $(there.floor), for: 500ms}
