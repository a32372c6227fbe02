name: a car that cannot level at an open door is reported
needs: [hoistway.levelling, service.level_limit < hoistway.floor_zone]
let:
  here: {near: 3 FRONT}
  slip: min(1.5 * service.level_limit, (service.level_limit + hoistway.floor_zone) / 2)
start: {floor: $(here.floor)}
steps:
  - press: HallCall_$(here)_$(here.way)
  - {expect: plant.gap_$(here.side) > 12, within: $(3 + stroke)s}
  - {stick: DoorMotor_$(here.side)_*, at: OPEN}
  - {stick: Drive, at: STOP STOP}
  - slip: $(slip)m
  - {expect: wire.Drive.speed == LEVEL and wire.Drive.direction == UP, within: 1500ms}
  - {expect_violation: levelling, within: $(1 + service.level_deadline)s}
