name: the dispatcher does not name a floor that is too near to stop at
let:
  there: {near: 6 FRONT, where: there.floor > 2}
  middle: {near: 3 FRONT, where: 1 < middle.floor < there.floor}
  # The car surely has this speed as it nears the middle floor, and then cannot stop in this distance.
  speed: 0.9 * peak(2 * min(middle.height, there.height - middle.height))
  too_near: speed * speed / drive.acceleration / 4
steps:
  - press: CarCall_$(there)
  - {expect: plant.position_m > $(middle.height - too_near), within: $(3 + trip(there.height))s}
  - press: CarCall_$(middle)
  - {expect: bus.DesiredFloor.floor > $(middle.floor) or plant.floor == $(there.floor), for: 3s}
