# The building of Carnegie Mellon's course 18-649, as its 2014 simulator has it, so that the
# course's traffic files and scores carry over. Every other building starts from these settings.
name: course
floors: 8
floor_height: 5m
landings:
  front: [1, 3-8]
  back: [1, 2, 7]
bitrate: 250000

drive:
  fast: 5m/s
  slow: 0.25m/s
  level: 0.05m/s
  acceleration: 1m/s2         # and service braking
  jerk: 0m/s3                 # above Level speed; 0 is no limit
  instant_stop: false         # whether a stop from Slow takes no time
  emergency_braking: 3m/s2
  sinking: 0.5m/s2            # of a stopped car whose brake has failed

hoistway:
  levelling: true             # false: no cable slip, and the car is level while AtFloor holds
  floor_zone: 80mm            # AtFloor is true this near to a landing
  level_tolerance: 5mm        # the car is level this near to a floor
  level_range: 85mm           # the Level sensors see a floor from this far
  mark_spacing: 100mm         # of CarLevelPosition
  limit_distance: 1m          # from the end floors to the limit switches
  buffer_distance: 0.2m       # from there to the buffers

car:
  capacity: 1400lb
  slip_distance: 10mm
  slip_probability: 10%       # at each change of load at rest...
  slip_above: 66.6667%        # ...that leaves more than this share of the capacity

buffer:                       # a spring at each end of the hoistway
  stiffness: 600kN/m
  car_mass: 1500kg            # whatever the load
  gravity: 9.81m/s2           # adds at the lower buffer only

motor:
  heat: false                 # true: the motor warms, and can hold the drive to Slow
  rated_rise: 60K             # the rise tends to this times (speed / Fast + |acceleration| / ...
  rated_acceleration: 1m/s2   # ...this)
  time_constant: 600s
  failed_fan: 300%            # of what it tends to with the fan
  hold_at: 80K                # from this rise the drive goes no faster than Slow...
  recover_at: 60K             # ...until it is back at this

doors:
  travel_time: 2s
  nudge_time: 20s
  start_delay: 40ms           # after each start or change of direction
  closed_at: 1%               # a leaf runs from 0 to 50% of the doorway
  opened_at: 49%
  reversal_hold: 200ms

people:
  weight: 150lb
  width: {least: 20%, most: 45%}
  press: {least: 250ms, most: 1s}
  crossing: {least: 1s, most: 2s}
  backing_out: {least: 2s, most: 4s}
  missed_openings: {least: 3, most: 5}    # before they ignore the lanterns
  door_look: 100ms
  lamp_look: 200ms
  after_press: 500ms          # until the next look at the lamp
  back_off: 10s               # after the doors shut without them
  overload_repeat: 10s        # how often an overload sends the last one in out
  random_order: true          # of the line at each opening; false: in order of arrival

safety:
  speed_tolerance: 2mm/s
  overspeed: 115%             # of Fast
  door_zone: 200mm
  reversal_deadline: 200ms

service:
  stall: 300s                 # of someone waiting and nobody delivered; it ends the run.
                              # It is raised where the car, doors or people need longer
  park_after: 10s
  call_grace: 1s              # a call obliges the car once it is this old
  lantern_deadline: 1s
  lamp_deadline: 500ms        # from a press to its lamp
  lamp_window: 1s             # between serving a call and its lamp going dark
  stop_accuracy: 10mm
  level_limit: 20mm
  level_deadline: 1s
  fault_grace: 30s            # after an injected failure, in which these rules only warn
