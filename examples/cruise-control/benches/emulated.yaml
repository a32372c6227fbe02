# The controller is an image on an emulated board.
dbc: ../cart.dbc
nodes:
  Cruise:
    image: ../build/cruise.elf
plant:
  fmu: ../build/cart.fmu
  step: 1ms
  parameters: {mass: 1000}
connect:
  plant.force: bus.Command.Torque * 4  # the wheels have a radius of 0.25 m
  bus.Wheel.Speed: plant.v * 3.6
