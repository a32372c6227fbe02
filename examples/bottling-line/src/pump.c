/* Keeps the tank between two levels, and stops the pump when the gauge falls silent. */

#include <liftbench/firmware/abi.h>

#include "messages.h"

#define LOW_LITRES 20
#define HIGH_LITRES 40
#define GAUGE_TIMEOUT (200 * LIFTBENCH_MS)

static const LiftbenchHost* bench;
static bool is_low;
static LiftbenchTime gauge_heard_until, due;

uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }

bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    (void)config;
    bench = host;
    host->listen(host->context, DBC_TANK_ID);
    return true;
}

void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    struct dbc_tank tank;
    if (frame->id != DBC_TANK_ID || !dbc_tank_unpack(&tank, frame->data, frame->length)) return;
    gauge_heard_until = now + GAUGE_TIMEOUT;
    is_low = tank.level < dbc_tank_level_from_physical(is_low ? HIGH_LITRES : LOW_LITRES);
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
    if (now < due) return due;
    const struct dbc_pump pump = {.on = is_low && now < gauge_heard_until};
    LiftbenchFrame frame = {.id = DBC_PUMP_ID, .length = DBC_PUMP_LENGTH};
    dbc_pump_pack(&pump, frame.data);
    bench->send(bench->context, &frame, true);
    while (due <= now) due += DBC_PUMP_PERIOD_US * INT64_C(1000);
    return due;
}
