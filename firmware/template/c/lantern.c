/* LanternControl lights one lantern while a door is not closed and the announced direction is its
 * own.
 */
#include "sensors.h"

typedef struct Lantern {
    Direction direction;
    Hoistway hoistway;
    Doors doors;
    Scale scale;
    const Mailbox* desired;
    Outbox* lamp;
    bool lit;
} Lantern;

static void start(void* self, LiftbenchController controller) {
    Lantern* lantern = self;
    lantern->direction = (Direction)controller.instance;
    hoistway_start(&lantern->hoistway);
    doors_start(&lantern->doors);
    scale_start(&lantern->scale);
    lantern->desired = network_mailbox(DESIRED_FLOOR, 0);
    lantern->lamp = wire_outbox(CAR_LANTERN, controller.instance);
}

static Direction announced(const Lantern* lantern) {
    const int floor = nearest_floor(&lantern->hoistway);
    if (!at_floor(&lantern->hoistway, floor) || !heard(lantern->desired)) return STOP;
    return announced_direction(read_desired_floor(lantern->desired), floor);
}

/* A lantern that went dark now would do so just as a door opens, before that is heard. */
static bool about_to_open(const Lantern* lantern) {
    const DesiredFloor desired = read_desired_floor(lantern->desired);
    return overloaded(&lantern->scale) ||
           (desired.hallway != NONE && at_floor(&lantern->hoistway, desired.floor));
}

static void step(void* self) {
    Lantern* lantern = self;
    const bool open =
        door_not_closed(&lantern->doors, FRONT) || door_not_closed(&lantern->doors, BACK);
    lantern->lit = (open || (lantern->lit && about_to_open(lantern))) &&
                   announced(lantern) == lantern->direction;
    write_flag(lantern->lamp, lantern->lit);
}

const ControllerType controller_type = {
    .kinds = 1U << LIFTBENCH_LANTERN_CONTROL,
    .size = sizeof(Lantern),
    .period = 50 * MS,
    .start = start,
    .step = step,
};
