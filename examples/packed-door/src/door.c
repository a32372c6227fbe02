/* The front door of a lift, on the frames of team.dbc. It knows nothing of liftbench's messages.
 *
 * Both leaves move together. The door opens when the dispatcher names it, dwells and closes.
 * Something in its way or an overload opens it again. After five such tries it nudges. */

#include "inputs.h"
#include "messages.h"

#define OWN_DWELL (2200 * LIFTBENCH_MS) /* from the last change of load */
#define TRIES_BEFORE_NUDGING 5
#define REVERSAL_DELAY (200 * LIFTBENCH_MS)

typedef enum State { STARTING, CLOSED, OPENING, OPEN, CLOSING, NUDGING } State;

static const LiftbenchHost* bench;
static State state;
static int tries, mass_kg;
static LiftbenchTime opened_at, load_changed_at, answers_until, drive_due, heartbeat_due;
static struct dbc_sent out;

static bool dwell_over(const Inputs* in, LiftbenchTime now) {
    if (in->dwell != 0) return now - opened_at >= in->dwell;
    return now - opened_at >= OWN_DWELL && now - load_changed_at >= OWN_DWELL;
}

static State try_again(void) {
    ++tries;
    return OPENING;
}

static State next_state(const Inputs* in, LiftbenchTime now) {
    const bool shut = in->hears_sensors && in->shut[LEFT] && in->shut[RIGHT];
    const bool open = in->hears_sensors && in->open[LEFT] && in->open[RIGHT];
    const bool may_close = in->hears_sensors && in->hears_load && !in->overloaded;
    switch (state) {
    case STARTING:
        if (!in->hears_sensors) return STARTING;
        return shut ? CLOSED : OPENING;
    case CLOSED:
        tries = 0;
        return in->car_ready && (in->named || in->overloaded) ? OPENING : CLOSED;
    case OPENING: opened_at = now; return open ? OPEN : OPENING;
    case OPEN:
        if (!open) return OPENING;
        if (!dwell_over(in, now) || !may_close) return OPEN;
        if (tries >= TRIES_BEFORE_NUDGING) return NUDGING;
        return in->blocked ? try_again() : CLOSING;
    case CLOSING:
        answers_until = now + REVERSAL_DELAY;
        if (shut) return CLOSED;
        if (in->blocked) return try_again();
        return may_close ? CLOSING : OPENING;
    case NUDGING:
        if (shut) return CLOSED;
        return may_close ? NUDGING : OPENING;
    }
    return state;
}

static uint8_t command(const Inputs* in, Side side, LiftbenchTime now) {
    const bool may_be_blocked = in->blocked || !in->hears_sensors;
    switch (state) {
    case STARTING: break;
    case CLOSED:
        /* The car may start now, but a reversal just before the door shut needs an answer. */
        if (now < answers_until && may_be_blocked) return DBC_DOOR_DRIVE_LEFT_NUDGE;
        if (in->hears_sensors && !in->shut[side]) return DBC_DOOR_DRIVE_LEFT_CLOSE;
        break;
    case OPENING: return DBC_DOOR_DRIVE_LEFT_OPEN;
    case OPEN: return may_be_blocked ? DBC_DOOR_DRIVE_LEFT_OPEN : DBC_DOOR_DRIVE_LEFT_STOP;
    case CLOSING: return DBC_DOOR_DRIVE_LEFT_CLOSE;
    case NUDGING: return DBC_DOOR_DRIVE_LEFT_NUDGE;
    }
    return DBC_DOOR_DRIVE_LEFT_STOP;
}

static void drive_door(LiftbenchTime now) {
    const Inputs in = inputs_at(now);
    if (in.mass_kg != mass_kg) load_changed_at = now;
    mass_kg = in.mass_kg;
    state = next_state(&in, now);

    out.door_drive.left = command(&in, LEFT, now);
    out.door_drive.right = command(&in, RIGHT, now);
    LiftbenchFrame frame = {.id = DBC_DOOR_DRIVE_ID, .length = DBC_DOOR_DRIVE_LENGTH};
    dbc_door_drive_pack(&out.door_drive, frame.data);
    frame.data[0] = frame_checksum(&frame);
    if (bench->send(bench->context, &frame, true))
        out.door_drive.alive = (uint8_t)((out.door_drive.alive + 1) % 16);
}

static void send_heartbeat(void) {
    LiftbenchFrame frame = {.id = DBC_DOOR_HEARTBEAT_ID, .length = DBC_DOOR_HEARTBEAT_LENGTH};
    dbc_door_heartbeat_pack(&out.door_heartbeat, frame.data);
    bench->send(bench->context, &frame, true);
}

/* Whether a period has come round. If so, this moves `due` on, past any that were missed. */
static bool is_due(LiftbenchTime* due, LiftbenchTime period_us, LiftbenchTime now) {
    if (now < *due) return false;
    while (*due <= now) *due += period_us * 1000;
    return true;
}

uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }

bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    bench = host;
    inputs_start(host);
    dbc_sent_init(&out);
    out.door_heartbeat.cause = config->reset_cause;
    return true;
}

void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    inputs_receive(frame, now);
}

void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {
    (void)now;
    if (frame->id == DBC_DOOR_HEARTBEAT_ID)
        out.door_heartbeat.state = DBC_DOOR_HEARTBEAT_STATE_RUNNING;
}

void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {
    (void)value;
    (void)now;
}

LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (is_due(&drive_due, DBC_DOOR_DRIVE_PERIOD_US, now)) drive_door(now);
    if (is_due(&heartbeat_due, DBC_DOOR_HEARTBEAT_PERIOD_US, now)) send_heartbeat();
    return drive_due < heartbeat_due ? drive_due : heartbeat_due;
}
