name: the dispatcher names the next stop, and withdraws it once the door opens
let:
  here: {near: 4 FRONT}
  there: {near: 5 FRONT, where: there.floor > here.floor}
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(there)_Down
  - {expect: bus.DesiredFloor.floor == $(there.floor), within: 2500ms}
  - expect: bus.DesiredFloor.floor == $(there.floor) and bus.DesiredFloor.hallway == $(there.side)
    within: $(2 + trip(there.height - here.height))s
  - {expect: not plant.doors_closed, within: $(2 + stroke + trip(there.height - here.height))s}
  - expect: bus.DesiredFloor.floor < $(there.floor) or bus.DesiredFloor.direction != UP
  - {expect: bus.DesiredFloor.floor != $(there.floor) or bus.DesiredFloor.hallway == NONE, within: 2s}
  - {expect: plant.doors_closed, within: $(17 + 2 * stroke)s, for: 1s}
