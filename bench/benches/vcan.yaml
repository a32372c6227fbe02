# Each default node is a Linux program on a vcan interface of its own.
ports: [vcan0]
wires: vcan1
nodes:
  drive: {placement: process}
  dispatcher: {placement: process}
  door-front: {placement: process}
  door-back: {placement: process}
  car: {placement: process}
  hall: {placement: process}
