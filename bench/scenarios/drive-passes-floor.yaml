name: the drive passes a floor that it cannot stop at, and comes back
let:
  there: {near: top FRONT, where: there.floor == floors}
  middle: {near: 2 BACK, where: 1 < middle.floor < floors}
  # The car surely has this speed as it nears the middle floor, and then cannot stop in this distance.
  speed: 0.9 * peak(2 * min(middle.height, there.height - middle.height))
  too_near: speed * speed / drive.acceleration / 4
monitors: {stop-without-call: off, use-fast: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredFloor $(floors) NONE STOP, every: 50ms}
  - {expect: plant.position_m > $(middle.height - too_near), within: $(2 + trip(there.height))s}
  - {send: DesiredFloor $(middle.floor) NONE STOP, every: 50ms}
  - {expect: plant.position_m > $(middle.height + too_near / 2), within: $(2 + ramp(speed))s}
  - expect: plant.floor == $(middle.floor) and plant.level and plant.speed_m_s == 0
    within: $(2 * trip(there.height))s
