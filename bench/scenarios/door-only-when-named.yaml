name: a door stays shut unless DesiredFloor names both this floor and a hallway with a landing
let:
  here: {near: 3 FRONT}
  there: {near: 7 FRONT, where: there.floor != here.floor}
start: {floor: $(here.floor)}
faults:
  - power_off: Dispatcher
  - {stick: Drive, at: STOP STOP}
steps:
  - {send: DesiredFloor $(here.floor) NONE UP, every: 50ms}
  - wait: 1s
  - {if: not here.two_doors, send: DesiredFloor $(here.floor) $(here.opposite) UP, every: 50ms}
  - wait: 1s
  - {send: DesiredFloor $(there.floor) BOTH STOP, every: 50ms}
  - wait: 1s
always:
  - wire.DoorMotor_* != OPEN
