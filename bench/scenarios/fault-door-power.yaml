name: the lift delivers after the doors lose power half open
let:
  here: {near: 1 BACK, where: here.floor == 1}
  there: {near: 2 BACK, where: there.floor > here.floor}
passengers: [0s $(here.floor) $(here.side) $(there.floor) $(there.side)]
steps:
  - {expect: plant.gap_$(here.side) > 10, within: $(4 + people.lamp_look + stroke)s}
  - {power_off: DoorControl_*, for: 2s}
  - {expect: plant.gap_$(here.side) < $(10 + 10 / doors.travel_time), for: 1900ms}
