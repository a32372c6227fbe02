/* A small runtime on liftbench's C ABI.
 *
 * node.c has the six entry points. For each controller that the bench file gives this node, it
 * calls `controller_type.start` once and `controller_type.step` at every period. A step reads
 * mailboxes and writes outboxes, and never waits.
 */
#ifndef NODE_H
#define NODE_H

#include <liftbench/firmware/abi.h>

#include "messages.h"

#define MS LIFTBENCH_MS

typedef struct ControllerType {
    unsigned kinds; /* a bit for each kind that it can be: 1U << LIFTBENCH_DOOR_CONTROL */
    size_t size;    /* the size of one controller's state, which starts as zeros */
    LiftbenchTime period;
    bool steps_on_wires; /* also steps when a wire changes, so as to miss no brief pulse */
    void (*start)(void* self, LiftbenchController controller);
    void (*step)(void* self);
} ControllerType;

/* The controller's source file defines this. */
extern const ControllerType controller_type;

const LiftbenchBuilding* node_building(void);

/* Time since the node was powered or reset. */
LiftbenchTime node_now(void);

/* A network message's period, as the bench file declares it or else the usual one. */
LiftbenchTime node_period(MessageType type, int instance);

/* The bench shows and records the line, with the time. */
void node_log(const char* line);

/* Zeroed memory, which is never freed. If it has run out, gives NULL and the start fails. */
void* node_allocate(size_t size);

/* The latest well-formed value of a message, or its initial value before the first. The node's
 * controllers share it, and get each other's frames once those have been sent. */
typedef struct Mailbox Mailbox;

/* Call these only from `start`. They never give NULL. */
const Mailbox* network_mailbox(MessageType type, int instance);
const Mailbox* wire_mailbox(MessageType type, int instance);

bool heard(const Mailbox* mailbox);

/* The time since the last frame, or LIFTBENCH_NEVER before the first. */
LiftbenchTime age(const Mailbox* mailbox);

/* Whether the value can be acted on: it is no older than three periods and 100 ms. One that is
 * sent on events only is always fresh, since silence then means no change. */
bool fresh(const Mailbox* mailbox);

/* Whether the value is fresh, and is known to have held at some time after `time`. */
bool confirmed_since(const Mailbox* mailbox, LiftbenchTime time);

bool read_flag(const Mailbox* mailbox);
int32_t read_number(const Mailbox* mailbox); /* also a floor or a DoorCommand */
DriveSpeed read_drive_speed(const Mailbox* mailbox);
DesiredFloor read_desired_floor(const Mailbox* mailbox);

/* A value that the node keeps sending: on the network at its period, and on a wire when it
 * changes. Nothing is sent before the first write, so a controller that has just been reset can
 * say nothing until it knows. */
typedef struct Outbox Outbox;

/* Call these only from `start`, once for each message. They never give NULL. */
Outbox* network_outbox(MessageType type, int instance);
Outbox* wire_outbox(MessageType type, int instance);

void write_flag(Outbox* outbox, bool flag);
void write_number(Outbox* outbox, int32_t number); /* also a floor or a DoorCommand */
void write_drive_speed(Outbox* outbox, DriveSpeed speed);
void write_drive_command(Outbox* outbox, DriveCommand command);
void write_desired_floor(Outbox* outbox, DesiredFloor desired);

#endif
