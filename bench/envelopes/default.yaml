# What a hunt may do to the lift. Correct firmware survives all of it.
# Your own envelope is read over this one: a key that it gives replaces the one here.
version: 1

search: guided      # or blind: nothing is aimed, and no run is kept
length: 4min        # of an ordinary run, at most
long_runs: 75min    # a few runs are longer, so that timers wrap; 0s for none
start: anywhere     # the floor at which the car stands at first; or lobby

passengers:
  rate: 15/min      # at most
  crowd: 14         # so many may come at once

# The entries are a scenario's steps. The hunt chooses among the names, and each number is a limit.
stimuli:
  - {press: "*", for: 3s}
  - {obstruct: "*", width: 45%, for: 40s}
  - {load: 130%, for: 20s}    # of capacity; or a weight
  - {slip: 15mm}

faults:
  # These may last a whole run, beside each other and beside a failure.
  - {drop: "*", percent: 100}
  - {delay: "*", by: 30ms}
  - {clock_drift: "*", by: 1%}
  - {late: "*", by: 1ms}
  # These are failures, which must end.
  - {drop: "*", burst: true, for: 20s}
  - {reset: "*", for: 1s}
  - {power_off: "*", for: 20s}
  - {bus_errors: "*", percent: 100, for: 5s}
  - {babble: "*", percent: 100, for: 3s}
  - {babble: "*", id: "00000600#", every: 1ms, for: 5s}    # a position of the wrong length
  - {stick: [HallCall, CarCall], at: true, for: 30s}
  - {stick: DoorMotor, at: STOP, for: 10s}
  - {stick: DoorReversal, at: true, for: 10s}
  - {stick: CarWeightAlarm, at: true, for: 5s}
  - {stick: CarWeightAlarm, at: false, for: 30s}

failures:
  at_once: 2        # so many may overlap
  apart: 0s         # the least time from the end of one to the next

monitors: {}        # as in a scenario, such as {lantern: off}
always: []          # your own conditions, such as plant.speed_m_s <= 5
