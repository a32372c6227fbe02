description: A slope of 5% takes 490 N, which costs 0.49 m/s.
steps:
  - set: Lever Target=18
  - wait: 6s
  - {set: plant slope=0.05, over: 1s}
  - wait: 6s
  - {expect: plant.v > 4.49 and plant.v < 4.53, for: 1s}
