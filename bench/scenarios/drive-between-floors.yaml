name: the drive finds a floor from anywhere
about: [CarPositionControl]
let:
  there: {near: 3 FRONT, where: there.floor > 1}
  from: there.height + floor_height * if(there.floor < floors, 0.346, -0.346)
start: {position: $(from)m}
steps:
  - press: CarCall_$(there)
  # The car may first find the nearest floor in either direction.
  - {expect: plant.floor == $(there.floor) and plant.gap_$(there.side) > 10, within: $(4 + stroke + 2 * trip(floor_height))s}
