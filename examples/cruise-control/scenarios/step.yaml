description: The speed rises to 5 m/s with a time constant of 1 s, and does not overshoot.
tags: [smoke]
always: [plant.v <= 5.01]
steps:
  - set: Lever Target=18
  - {expect: plant.v < 3.16, for: 0.9s}
  - {expect: plant.v > 3.16, within: 0.3s}
  - {expect: plant.v > 4.95, within: 4s}
