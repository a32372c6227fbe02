name: the lift delivers people between upper floors
let:
  here: {near: 5 FRONT, where: here.floor > 1}
  there: {near: 3 FRONT, where: 1 < there.floor != here.floor}
start: {floor: $(here.floor)}
passengers: {traffic: interfloor, rate: 1/s, count: 2}
