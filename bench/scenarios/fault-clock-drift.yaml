name: the lift delivers with clocks that are 1% off
let:
  here: {near: 1 BACK, where: here.floor == 1}
  there: {near: 3 FRONT, where: there.floor > here.floor}
passengers: [0s $(here.floor) $(here.side) $(there.floor) $(there.side)]
faults:
  - {clock_drift: drive, by: -1%}
  - {clock_drift: door-$(here.side), by: 1%}
