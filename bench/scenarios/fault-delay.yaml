name: the lift delivers with every frame 30 ms late
let:
  here: {near: 1 BACK, where: here.floor == 1}
  there: {near: 2 BACK, where: there.floor > here.floor}
passengers: [0s $(here.floor) $(here.side) $(there.floor) $(there.side)]
faults: [{delay: "*", by: 30ms}]
