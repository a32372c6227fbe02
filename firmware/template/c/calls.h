/* The pending calls, as the dispatcher hears them. */
#ifndef CALLS_H
#define CALLS_H

#include "sensors.h"

/* A call's kind is a hall call's direction, or this. */
#define IN_CAR STOP

typedef struct Calls {
    const Mailbox** mailboxes; /* by landing and kind; NULL where there is no button */
    uint64_t floors;           /* the floors with any call; bit 0 is floor 1 */
} Calls;

void calls_start(Calls* calls);

/* Call this at each step. A stale call counts as none: nobody is left to clear it. */
void calls_update(Calls* calls);

bool has_call(const Calls* calls, int floor, Hallway hallway, Direction kind);
bool any_call_at(const Calls* calls, int floor);
bool any_call_beyond(const Calls* calls, int floor, Direction direction);

#endif
