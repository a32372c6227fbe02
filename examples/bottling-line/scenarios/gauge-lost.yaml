description: The pump stops when the gauge falls silent.
steps:
  - {expect: plant.pump, within: 30s}
  - {silence: Tank, for: 2s}
  - {expect: not plant.pump, within: 400ms}
  - {expect: plant.pump, within: 2.2s}
