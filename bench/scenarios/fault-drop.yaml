name: the lift delivers with every second frame lost
let:
  here: {near: 1 FRONT, where: here.floor == 1}
  there: {near: 2 BACK, where: there.floor > here.floor}
passengers: [0s $(here.floor) $(here.side) $(there.floor) $(there.side)]
faults: [{drop: "*", percent: 100}]
