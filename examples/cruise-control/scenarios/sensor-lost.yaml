description: Without the wheel's speed, the controller lets the cart roll.
steps:
  - set: Lever Target=18
  - wait: 2s
  - {silence: Wheel, for: 1s}
  - {expect: plant.force == 0, within: 300ms}
  - {expect: plant.force > 0, within: 1.2s}
