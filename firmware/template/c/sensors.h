/* Small views of the plant's messages. Call each one's `_start` from the controller's `start`. */
#ifndef SENSORS_H
#define SENSORS_H

#include "node.h"

/* Whether a flag is known to be true, or known to be false. Both are false while the flag is
 * stale. */
bool surely(const Mailbox* flag);
bool surely_not(const Mailbox* flag);

bool has_landing(int floor, Hallway hallway);
bool has_door(Hallway hallway);
int32_t floor_position_mm(int floor);

/* The DoorClosed switches. Where the car has no door, it counts as closed. */
typedef struct Doors {
    const Mailbox* closed[2][2]; /* by hallway and side */
} Doors;

void doors_start(Doors* doors);

/* `door_closed` and `door_not_closed` are both false while the switches are stale. */
bool door_closed(const Doors* doors, Hallway hallway);
bool door_not_closed(const Doors* doors, Hallway hallway);

bool all_doors_closed(const Doors* doors);

/* CarLevelPosition and every AtFloor. */
typedef struct Hoistway {
    const Mailbox* position;
    const Mailbox** zones; /* by landing_instance; NULL where there is no landing */
} Hoistway;

void hoistway_start(Hoistway* hoistway);
int nearest_floor(const Hoistway* hoistway);
bool at_landing(const Hoistway* hoistway, int floor, Hallway hallway);
bool at_floor(const Hoistway* hoistway, int floor);

/* Whether the car is known not to be at this floor. Unlike `!at_floor`, it takes fresh values. */
bool away_from(const Hoistway* hoistway, int floor);

/* The two Level sensors. In a building without levelling the car is always level. */
typedef struct LevelSensors {
    const Mailbox* up;
    const Mailbox* down;
} LevelSensors;

void level_start(LevelSensors* level);
bool is_level(const LevelSensors* level);

/* The way to go to become level. STOP if the car is level or far from any floor, or if the
 * sensors are stale. */
Direction level_correction(const LevelSensors* level);

/* CarWeight, and the alarm as a second opinion. */
typedef struct Scale {
    const Mailbox* weight;
    const Mailbox* alarm;
} Scale;

void scale_start(Scale* scale);
bool overloaded(const Scale* scale);

#endif
