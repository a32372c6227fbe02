/* DriveControl takes the car to DesiredFloor's floor, and holds it level there.
 *
 * A trip is STOPPED, LEAVING, CRUISING, APPROACHING, LEVELLING, STOPPING. One that must end early,
 * or that passes its floor, goes through SLOWING to STOPPING, and starts afresh from there.
 *
 * It steers by the hoistway's marks alone, so it slows early and creeps for a second or two.
 * Integrating DriveSpeed between the marks would save that time.
 */
#include "motion.h"

/* The time from the plant's reading of a mark to the effect of the command based on it, beyond
 * the time that the mark spends in its mailbox. */
#define REACTION_TIME (60 * MS)

/* After this long, DriveSpeed shows the effect of the last command. */
#define SETTLING_TIME (100 * MS)

/* A door controller acts on DesiredFloor, and says so, within this time. */
#define DOOR_REACTION_TIME (30 * MS)

typedef enum State {
    STARTING,
    STOPPED,
    LEAVING, /* FAST may be commanded only at Slow speed or above */
    CRUISING,
    APPROACHING,
    LEVELLING,
    SLOWING, /* STOP and LEVEL may be commanded only at Slow speed or below */
    STOPPING
} State;

typedef struct Drive {
    Hoistway hoistway;
    LevelSensors level;
    Doors doors;
    Scale scale;
    const Mailbox* desired;
    const Mailbox* emergency_brake;
    const Mailbox* speed;
    const Mailbox* door_motors[4];
    int leaves;
    Outbox* motor;
    Outbox* motor_echo;
    Outbox* speed_echo;

    State state;
    LiftbenchTime entered_at;
    LiftbenchTime doors_quiet_since;
    Direction heading;
    int goal;
    int approached; /* the goal that the car began to slow down for */
} Drive;

static void start(void* self, LiftbenchController controller) {
    Drive* drive = self;
    (void)controller;
    hoistway_start(&drive->hoistway);
    level_start(&drive->level);
    doors_start(&drive->doors);
    scale_start(&drive->scale);
    drive->desired = network_mailbox(DESIRED_FLOOR, 0);
    drive->emergency_brake = network_mailbox(EMERGENCY_BRAKE, 0);
    drive->speed = wire_mailbox(DRIVE_SPEED, 0);
    for (int leaf = 0; leaf < 4; ++leaf) {
        if (!has_door((Hallway)(leaf / 2))) continue;
        drive->door_motors[drive->leaves++] = network_mailbox(DOOR_MOTOR, leaf);
    }
    drive->motor = wire_outbox(DRIVE, 0);
    drive->motor_echo = network_outbox(DRIVE, 0);
    drive->speed_echo = network_outbox(DRIVE_SPEED, 0);
    drive->goal = 1;
}

/* What is safe */

static bool may_level(const Drive* drive) {
    return fresh(drive->hoistway.position) && fresh(drive->speed) &&
           !read_flag(drive->emergency_brake);
}

static bool may_travel(const Drive* drive) {
    for (int i = 0; i < drive->leaves; ++i) {
        if (read_number(drive->door_motors[i]) == DOOR_OPEN) return false;
    }
    return may_level(drive) && all_doors_closed(&drive->doors) && !overloaded(&drive->scale);
}

/* A weight or a door command from before the doors fell quiet may no longer be true. */
static bool may_start(const Drive* drive) {
    for (int i = 0; i < drive->leaves; ++i) {
        if (!confirmed_since(drive->door_motors[i], drive->doors_quiet_since)) return false;
    }
    return confirmed_since(drive->scale.weight, drive->doors_quiet_since) &&
           fresh(drive->desired) && may_travel(drive);
}

static void watch_doors(Drive* drive) {
    const DesiredFloor desired = read_desired_floor(drive->desired);
    if (desired.hallway != NONE && !away_from(&drive->hoistway, desired.floor)) {
        drive->doors_quiet_since = node_now() + DOOR_REACTION_TIME;
    } else if (!all_doors_closed(&drive->doors)) {
        drive->doors_quiet_since = node_now();
    }
}

/* Where the car is */

static int32_t speed_mm_s(const Drive* drive) { return read_drive_speed(drive->speed).mm_s; }
static bool settled(const Drive* drive) { return node_now() - drive->entered_at >= SETTLING_TIME; }

static bool slow_enough_to_stop(const Drive* drive) {
    return settled(drive) && speed_mm_s(drive) <= node_building()->slow_mm_s;
}

static bool at_a_floor(const Drive* drive) {
    return at_floor(&drive->hoistway, nearest_floor(&drive->hoistway));
}

static int32_t to_go_mm(const Drive* drive) {
    return remaining_mm(&drive->hoistway, drive->goal, drive->heading);
}

static bool must_slow(const Drive* drive) {
    const LiftbenchTime reaction = REACTION_TIME + age(drive->hoistway.position);
    return to_go_mm(drive) <= slowing_distance_mm(speed_mm_s(drive), reaction);
}

static bool must_land(const Drive* drive) {
    return node_building()->levelling && to_go_mm(drive) <= landing_distance_mm();
}

static bool trip_over(const Drive* drive) {
    return !may_travel(drive) || has_reached(&drive->hoistway, drive->goal) || to_go_mm(drive) < 0;
}

static bool levelling_over(const Drive* drive) {
    if (!at_a_floor(drive)) return trip_over(drive) || !must_land(drive);
    /* At a floor the car may level with its doors open. */
    return !may_level(drive) || level_correction(&drive->level) != drive->heading;
}

/* The state chart */

static State leave_or_level(Drive* drive) {
    const Hoistway* hoistway = &drive->hoistway;
    if (may_start(drive) && away_from(hoistway, drive->goal) &&
        !has_reached(hoistway, drive->goal)) {
        /* If the last mark is the goal's own, the car has run past it. After a reset the side is a
         * guess, and the next mark corrects it. */
        const Direction way = direction_of(remaining_mm(hoistway, drive->goal, UP));
        const Direction back = drive->heading == UP ? DOWN : UP;
        drive->heading = way != STOP ? way : back;
        return must_land(drive) ? LEVELLING : LEAVING;
    }
    if (at_a_floor(drive) && may_level(drive) && level_correction(&drive->level) != STOP) {
        drive->heading = level_correction(&drive->level);
        return LEVELLING;
    }
    return STOPPED;
}

static State next_state(Drive* drive) {
    switch (drive->state) {
    case STARTING:
        drive->heading = read_drive_speed(drive->speed).direction;
        return speed_mm_s(drive) > node_building()->slow_mm_s ? SLOWING : STOPPING;
    case STOPPED: return leave_or_level(drive);
    case LEAVING:
        if (trip_over(drive)) return SLOWING;
        if (must_slow(drive)) return APPROACHING;
        if (speed_mm_s(drive) >= node_building()->slow_mm_s) return CRUISING;
        break;
    case CRUISING:
        if (trip_over(drive)) return SLOWING;
        if (must_slow(drive)) return APPROACHING;
        break;
    case APPROACHING:
        if (trip_over(drive)) return slow_enough_to_stop(drive) ? STOPPING : SLOWING;
        if (drive->goal != drive->approached) return LEAVING;
        if (must_land(drive) && slow_enough_to_stop(drive)) return LEVELLING;
        break;
    case LEVELLING:
        if (levelling_over(drive)) return STOPPING;
        break;
    case SLOWING:
        if (slow_enough_to_stop(drive)) return STOPPING;
        break;
    case STOPPING:
        if (speed_mm_s(drive) == 0 && settled(drive)) return STOPPED;
        break;
    }
    return drive->state;
}

static DriveCommand command(const Drive* drive) {
    switch (drive->state) {
    case CRUISING: return (DriveCommand){SPEED_FAST, drive->heading};
    case LEAVING:
    case APPROACHING:
    case SLOWING: return (DriveCommand){SPEED_SLOW, drive->heading};
    case LEVELLING: return (DriveCommand){SPEED_LEVEL, drive->heading};
    case STARTING:
    case STOPPED:
    case STOPPING: break;
    }
    return (DriveCommand){SPEED_STOP, STOP};
}

static void step(void* self) {
    Drive* drive = self;
    if (!heard(drive->speed)) return;
    watch_doors(drive);
    if (fresh(drive->desired)) drive->goal = read_desired_floor(drive->desired).floor;

    const State next = next_state(drive);
    if (next != drive->state) drive->entered_at = node_now();
    if (drive->state != APPROACHING) drive->approached = drive->goal;
    drive->state = next;

    write_drive_command(drive->motor, command(drive));
    write_drive_command(drive->motor_echo, command(drive));
    write_drive_speed(drive->speed_echo, read_drive_speed(drive->speed));
}

const ControllerType controller_type = {
    .kinds = 1U << LIFTBENCH_DRIVE_CONTROL,
    .size = sizeof(Drive),
    .period = 10 * MS,
    .start = start,
    .step = step,
};
