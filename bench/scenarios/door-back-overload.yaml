name: the back door reopens for an overload, and stays open while it lasts
let:
  here: {near: 1 BACK, where: here.side == Back}
start: {floor: $(here.floor)}
monitors: {open-without-call: off}
faults: [power_off: Dispatcher]
steps:
  - {send: DesiredDwell_$(here.side) 500, every: 200ms}
  - {send: DesiredFloor $(here.floor) $(here.side) STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == OPEN, within: 3s}
  - {send: DesiredFloor $(here.floor) NONE STOP, every: 50ms}
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE and plant.gap_$(here.side) < $(2 * doors.opened_at - 18), within: $(3 + 2 * stroke)s}
  - load: $(car.capacity + 1)lb
  - {expect: plant.gap_$(here.side) > $(2 * doors.opened_at - 3), within: $(2 + stroke)s, for: 3s}
  - load: $(whole(car.capacity))lb
  - {expect: wire.DoorMotor_$(here.side)_* == CLOSE, within: $(3 + stroke / 4)s}
