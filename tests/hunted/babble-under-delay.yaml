name: a crowded bus excuses the lantern also while a delay holds
actions:
  - {time: 0s, drop: AtFloor}
  - {time: 0s, delay: "Level, DriveSpeed, AtFloor", by: 30ms}
  - {time: 0s, passenger: 1 BACK 7 BACK}
  - {time: 2.516s, babble: hall, for: 300ms}  # door-open + 16ms
