# A tall building with one door, a smooth drive, and a motor that can overheat.
name: office
floors: 20
floor_height: 3.5m
landings:
  front: [1-20]
bitrate: 500000
drive:
  fast: 2.5m/s
  jerk: 1.5m/s3
motor:
  heat: true
people:
  random_order: false
