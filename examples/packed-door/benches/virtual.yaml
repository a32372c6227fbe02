# The front door is a library on the team's own frames. The plant and the other controllers meet
# those frames through the map.
plant: lift
dbc: ../team.dbc
bitrate: 1M  # the messages that are not mapped outrank every 11-bit frame, and hold those up
nodes:
  door-front:
    library: ../build/door.so
messages:
  "*":
    counter: Alive
    checksum: {signal: Crc, kind: j1850}
map:
  DoorClosed_Front_Left: DoorSensors.LeftShut
  DoorClosed_Front_Right: DoorSensors.RightShut
  DoorOpened_Front_Left: not DoorSensors.LeftAjar
  DoorOpened_Front_Right: not DoorSensors.RightAjar
  DoorReversal_Front_Left: DoorSensors.LeftBlocked
  DoorReversal_Front_Right: DoorSensors.RightBlocked

  # One signal works the motor and tells the other controllers.
  wire.DoorMotor_Front_Left: DoorDrive.Left
  wire.DoorMotor_Front_Right: DoorDrive.Right
  DoorMotor_Front_Left: DoorDrive.Left
  DoorMotor_Front_Right: DoorDrive.Right

  CarLevelPosition: Shaft.Height
  Level_Up: Shaft.NotLow
  Level_Down: Shaft.NotHigh
  AtFloor_1_Front: Shaft.Zone1
  AtFloor_3_Front: Shaft.Zone3
  AtFloor_4_Front: Shaft.Zone4
  AtFloor_5_Front: Shaft.Zone5
  AtFloor_6_Front: Shaft.Zone6
  AtFloor_7_Front: Shaft.Zone7
  AtFloor_8_Front: Shaft.Zone8

  DriveSpeed.speed: Motion.Speed
  DriveSpeed.direction: {signal: Motion.Way, values: {STOP: 0, UP: 1, DOWN: 2}}

  DesiredFloor.floor: Dispatch.Target
  DesiredFloor.hallway: Dispatch.Doors
  DesiredFloor.direction: {signal: Dispatch.Way, values: {STOP: 0, UP: 1, DOWN: 2}}
  DesiredDwell_Front: Dispatch.Dwell

  CarWeight: Load.Mass
  CarWeightAlarm: Load.Overload

  NodeStatus_3.state: DoorHeartbeat.State
  NodeStatus_3.reset_cause: DoorHeartbeat.Cause
