name: the lift serves others while a hall button is stuck down
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 2 BACK, where: there.floor > here.floor}
passengers: [0s 0 FRONT $(there.floor) $(there.side)]
faults: [{stick: HallCall_$(here)_Up, at: true}]
steps:
  # The rider presses only while the door is shut, which may never be for long enough.
  - wait: $(4 + 2 * stroke)s
  - press: CarCall_$(there)
