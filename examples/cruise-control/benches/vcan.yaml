# The controller is a Linux program on vcan, in real time.
dbc: ../cart.dbc
nodes:
  Cruise:
    command: [../build/cruise-node]
plant:
  fmu: ../build/cart.fmu
  step: 1ms
  parameters: {mass: 1000}
connect:
  plant.force: bus.Command.Torque * 4  # the wheels have a radius of 0.25 m
  bus.Wheel.Speed: plant.v * 3.6
