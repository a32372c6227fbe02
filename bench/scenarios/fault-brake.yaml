name: a car whose brake has failed sinks into the buffer
description: No firmware can prevent it.
let:
  depth: hoistway.limit_distance + hoistway.buffer_distance
  # The car must reach the limit switch before it is too fast.
  fall: min(hoistway.limit_distance, drive.fast * drive.fast / drive.sinking / 2)
start: {position: $(fall - hoistway.limit_distance)m}
faults:
  - fail: brake
  - {stick: Drive, at: STOP STOP}
steps:
  - {expect_violation: hoistway-limit, within: $(3 + sqrt(2 * depth / drive.sinking))s}
  - {expect: plant.position_m < $(-depth) and plant.speed_m_s == 0, within: $(2 + sqrt(2 * depth / drive.sinking))s}
  - {expect: wire.Drive.speed == STOP, within: 1500ms}
