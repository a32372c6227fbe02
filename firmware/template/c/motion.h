/* How far the car needs to slow down. Every figure errs on the long side. */
#ifndef MOTION_H
#define MOTION_H

#include "sensors.h"

/* How far the floor lies ahead of the last mark; negative once the car has passed it. The car
 * itself may be up to one mark further on. */
int32_t remaining_mm(const Hoistway* hoistway, int floor, Direction heading);

/* Whether AtFloor holds. At a floor without a landing, where there is no AtFloor, the mark must
 * do. */
bool has_reached(const Hoistway* hoistway, int floor);

/* With no more than this remaining, the next mark would be too late to go from Slow to Level. */
int32_t landing_distance_mm(void);

/* With no more than this remaining, the car must be told SLOW, given that the command takes effect
 * `reaction` after the mark was read and that the car accelerates until then. */
int32_t slowing_distance_mm(int32_t speed_mm_s, LiftbenchTime reaction);

#endif
