name: the lift delivers though the motor overheats and is held to Slow
building: buildings/small-motor.yaml
needs: motor.heat
let:
  there: {near: 5 FRONT, where: there.floor > 1}
  speed: peak(there.height)
  # What the motor tends to while the car gains that speed, and whether it overheats meanwhile.
  rise: motor.rated_rise * motor.failed_fan / 100 * (speed / drive.fast / 2 + drive.acceleration / motor.rated_acceleration)
  overheats: drive.jerk == 0 and rise * (1 - exp(-ramp(speed) / motor.time_constant)) > motor.hold_at
passengers: [0s 0 FRONT $(there.floor) $(there.side)]
faults: [fail: fan]
steps:
  - if: overheats
    expect: plant.speed_m_s > $((speed + drive.slow) / 2)
    within: $(6 + people.door_look + people.lamp_look + ramp(speed))s
  - if: overheats
    expect: plant.speed_m_s == $(drive.slow) and plant.position_m < $(there.height - 0.5)
    within: $(2 + 2 * ramp(speed))s
