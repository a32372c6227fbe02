/* Holds a cart's speed. The force makes up for the drag at the target speed, and adds a part that
 * is proportional to the error. */

#include <liftbench/firmware/abi.h>

#include "messages.h"

#define DRAG 50.0  /* N per m/s */
#define GAIN 950.0 /* N per m/s */
#define WHEEL_RADIUS 0.25
#define KM_H_PER_M_S 3.6
#define MOST_TORQUE 2000.0
#define WHEEL_TIMEOUT (200 * LIFTBENCH_MS)

static const LiftbenchHost* bench;
static struct dbc_received in;
static LiftbenchTime wheel_heard_until, due;

static double wanted_torque(void) {
    const double target = dbc_lever_target_to_physical(in.lever.target) / KM_H_PER_M_S;
    const double speed = dbc_wheel_speed_to_physical(in.wheel.speed) / KM_H_PER_M_S;
    const double torque = (DRAG * target + GAIN * (target - speed)) * WHEEL_RADIUS;
    if (torque > MOST_TORQUE) return MOST_TORQUE;
    return torque < -MOST_TORQUE ? -MOST_TORQUE : torque;
}

static void send_command(LiftbenchTime now) {
    const double torque = now < wheel_heard_until ? wanted_torque() : 0;
    const struct dbc_command command = {.torque = dbc_command_torque_from_physical(torque)};
    LiftbenchFrame frame = {.id = DBC_COMMAND_ID, .length = DBC_COMMAND_LENGTH};
    dbc_command_pack(&command, frame.data);
    bench->send(bench->context, &frame, true);
}

uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }

bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    (void)config;
    bench = host;
    dbc_received_init(&in);
    for (int i = 0; i < DBC_RECEIVED_COUNT; ++i)
        host->listen(host->context, dbc_received_info(i)->id);
    return true;
}

void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    const bool known = dbc_received_unpack(&in, frame->id, frame->data, frame->length);
    if (known && frame->id == DBC_WHEEL_ID) wheel_heard_until = now + WHEEL_TIMEOUT;
}

void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {
    (void)frame;
    (void)now;
}

void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {
    (void)value;
    (void)now;
}

LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (now >= due) send_command(now);
    while (due <= now) due += DBC_COMMAND_PERIOD_US * INT64_C(1000);
    return due;
}
