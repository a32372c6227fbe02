# The plant on a bus where every node is simulated. To close the loop, put firmware under test:
#   nodes:
#     Thermostat: {library: thermostat.so}
dbc: plant.dbc
bitrate: 500k
plant:
  library: build/plant.so
  parameters: {capacity: 100}
connect:
  plant.power: bus.Heater.Duty * 5
  bus.Reading.Temperature: plant.temperature
