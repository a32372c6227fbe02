name: a crowded bus excuses the lantern also while a delay holds
actions:
  - {time: 0s, delay: CarPositionIndicator, by: 30ms}
  - {time: 0s, passenger: 8 FRONT 7 FRONT}
  - {time: 15s, babble: door-back, for: 300ms}
