description: Twelve bottles take 120 l, and the tank never runs low.
always: [plant.litres > 19]
steps:
  - {expect: bus.Progress.Bottles == 12, within: 150s}
