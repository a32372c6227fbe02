name: a lantern stays lit when one door shuts just as the other opens
seed: 81888
actions:
  - {time: 0s, drop: DoorClosed, percent: 56}
  - {time: 2.6s, press: CarCall_1_Front}
  - {time: 10.4s, press: HallCall_1_Back_Up}
  - {time: 11.4s, press: HallCall_1_Front_Up}
  - {time: 15.8s, press: HallCall_1_Back_Up}  # door-nearly-shut
  - {time: 17s}
