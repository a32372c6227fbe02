name: the dispatcher serves calls on both sides of one floor
let:
  there: {near: 7 FRONT, where: there.two_doors}
  here: {near: top FRONT, where: here.floor != there.floor}
  way: if(there.floor == 1, Up, Down)
start: {floor: $(here.floor)}
steps:
  - press: [CarCall_$(there), HallCall_$(there.floor)_Back_$(way)]
  - {expect: wire.CarLight_$(there) and wire.HallLight_$(there.floor)_Back_$(way), within: $(1 + service.lamp_deadline)s}
  - expect: not wire.CarLight_$(there) and not wire.HallLight_$(there.floor)_Back_$(way)
    within: $(25 + 3 * stroke + trip(here.height - there.height))s
