name: a door that opens where there is no landing sets the brake
let:
  here: {near: 1 BACK}
start: {position: $(floor_height / 2)m}
faults: [{stick: Drive, at: STOP STOP}]
steps:
  - {stick: DoorMotor_$(here.side)_Left, at: OPEN}
  - {expect_violation: door-open-off-landing, within: $(stroke)s}
  - {expect: bus.EmergencyBrake, within: 200ms}
