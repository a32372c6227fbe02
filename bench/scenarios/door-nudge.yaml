name: a door may nudge after reversals, but not at the next stop
description: The obstruction outlasts a door's patience, and nudge-after-reversal watches both stops.
let:
  here: {near: 3 FRONT}
  there: {near: 4 FRONT, where: there.floor != here.floor}
  blocked: 9 + 4 * stroke
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: bus.DoorOpened_$(here.side)_*, within: $(4 + stroke)s}
  - {obstruct: $(here.side), width: 80%, for: $(blocked)s}
  - press: CarCall_$(there)
  - expect: plant.floor == $(there.floor) and bus.DoorOpened_$(there.side)_*
    within: $(blocked + 20 + doors.nudge_time + 3 * stroke + trip(there.height - here.height))s
  - {expect: wire.DoorMotor_$(there.side)_* == CLOSE, within: $(16 + stroke / 4)s}
