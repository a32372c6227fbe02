name: the lift delivers while the dispatcher keeps failing at random
let:
  there: {near: 2 BACK, where: there.floor > 1}
passengers: [0s 0 FRONT $(there.floor) $(there.side)]
faults: [{power_off: dispatcher, availability: 50%, mttr: 1s, for: 15s}]
steps:
  - wait: 1s
  - {expect: bus.DesiredFloor.age > 200ms, within: 14s}
