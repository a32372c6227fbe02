name: a leaf does not begin to close while the other still touches an obstacle
seed: 60865
actions:
  - {time: 0s, clock_drift: drive, by: 0.9936%}
  - {time: 8ms, passenger: 6 FRONT 3 FRONT}
  - {time: 12.78s, stick: DoorMotor_Front_Right, at: STOP, for: 1.196s}  # door-opening + 80ms
  - {time: 14.2s, obstruct: front, width: 45%, for: 20s}  # reversal + 280ms
  - {time: 15s, stick: DoorMotor_Front_Right, at: STOP, for: 1.196s}
  - {time: 17.129s, stick: DoorMotor_Front_Right, at: STOP, for: 1.196s}  # door-opening + 49ms
  - {time: 19.55s, stick: DoorMotor_Front_Right, at: STOP, for: 1s}  # door-opening + 50ms
  - {time: 21.945s, stick: DoorMotor_Front_Right, at: STOP, for: 1.196s}  # door-opening + 45ms
  - {time: 24.329s, stick: DoorMotor_Front_Right, at: STOP, for: 1.196s}  # door-opening + 29ms
