# The pump's controller is a library inside the bench, in virtual time.
dbc: ../line.dbc
nodes:
  PumpControl:
    library: ../build/pump.so
plant:
  library: ../build/line.so
  parameters: {bottles: 12}
connect:
  plant.pump: bus.Pump.On
  bus.Tank.Level: plant.litres
  bus.Progress.Filling: plant.filling
  bus.Progress.Bottles: plant.filled
rules:
  - {name: the tank never overflows, then: plant.litres < 42}
