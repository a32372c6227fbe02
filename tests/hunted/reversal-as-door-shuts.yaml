name: a reversal is answered even if the door shuts before it is heard of
actions:
  - {time: 10ms, passenger: 3 FRONT 3 FRONT}
  - {time: 13.06s, obstruct: front, width: 4%, for: 200ms}  # door-nearly-shut + 40ms
  - {time: 13.2s, drop: DoorReversal, burst: true, for: 100ms}  # before-reversal + 20ms
  - {time: 14s}
