/* A body controller: lamps and door locks. README.md has the requirements that the comments name.
 */

#include <liftbench/firmware/abi.h>

#include "diagnostics.h"
#include "messages.h"
#include "protection.h"

#define ENGINE_TIMEOUT (100 * LIFTBENCH_MS)
#define SWITCH_TIMEOUT (250 * LIFTBENCH_MS)
#define ENGINE_DATA_ID 0x123
#define ENGINE_COUNTS 15 /* profile 1 counts from 0 to 14 */
#define LONGEST_COUNT_STEP 2

#define IDLE_RPM 500
#define LOCKING_KM_H 15
#define DUSK_LX 200
#define DAWN_LX 400

/* In the 0.1 V of Supply.Voltage. */
#define LEAST_VOLTAGE 60
#define LAMP_VOLTAGE 120
#define MOST_VOLTAGE 180

static const LiftbenchHost* bench;
static struct dbc_received in;
static struct dbc_sent out;
static LiftbenchTime engine_heard_at, switch_heard_at, lamps_due, status_due;
static int last_engine_count = -1;
static bool dark;

#define SAY(text) bench->log(bench->context, text, sizeof(text) - 1)

/* BCM-4. A frame whose counter has jumped is not used, but the next one counts from it. */
static bool accept_engine_data(const LiftbenchFrame* frame) {
    struct dbc_engine_data fresh;
    if (!dbc_engine_data_unpack(&fresh, frame->data, frame->length)) return false;
    if (fresh.crc != profile_1_checksum(frame->data, frame->length, ENGINE_DATA_ID)) return false;
    const int step = (fresh.alive - last_engine_count + ENGINE_COUNTS) % ENGINE_COUNTS;
    const bool in_sequence = last_engine_count < 0 || (step > 0 && step <= LONGEST_COUNT_STEP);
    last_engine_count = fresh.alive;
    if (in_sequence) in.engine_data = fresh;
    return in_sequence;
}

/* BCM-5, BCM-6 */
static void watch_inputs(LiftbenchTime now) {
    const bool engine_lost = now - engine_heard_at > ENGINE_TIMEOUT;
    if (engine_lost && !out.bcm_status.engine_lost) SAY("EngineData is lost");
    if (!engine_lost && out.bcm_status.engine_lost) SAY("EngineData is back");
    out.bcm_status.engine_lost = engine_lost;
    out.bcm_status.switch_lost = now - switch_heard_at > SWITCH_TIMEOUT;
    diagnostics_note_engine(engine_lost);
}

/* BCM-1, BCM-2 */
static void switch_lamps(void) {
    const uint8_t position = in.light_switch.position;
    dark = in.light_switch.ambient < (dark ? DAWN_LX : DUSK_LX);
    out.lamps.low_beam = out.bcm_status.switch_lost || position == DBC_LIGHT_SWITCH_POSITION_ON ||
                         (position == DBC_LIGHT_SWITCH_POSITION_AUTO && dark);
    out.lamps.daytime = !out.bcm_status.engine_lost &&
                        in.engine_data.rpm >= dbc_engine_data_rpm_from_physical(IDLE_RPM);
}

/* BCM-7 */
static void dim_lamps(void) {
    const int voltage = in.supply.voltage;
    out.bcm_status.supply_fault = voltage < LEAST_VOLTAGE || voltage > MOST_VOLTAGE;
    const bool full = out.bcm_status.supply_fault || voltage <= LAMP_VOLTAGE;
    out.lamps.duty = (uint8_t)(full ? 100 : 100 * LAMP_VOLTAGE / voltage);
}

/* BCM-3 */
static void work_locks(void) {
    if (out.bcm_status.engine_lost) return;
    if (in.engine_data.speed >= dbc_engine_data_speed_from_physical(LOCKING_KM_H))
        out.bcm_status.locked = true;
    if (in.engine_data.speed == 0 && in.engine_data.gear == DBC_ENGINE_DATA_GEAR_PARK)
        out.bcm_status.locked = false;
}

static void send_lamps(void) {
    LiftbenchFrame frame = {.id = DBC_LAMPS_ID, .length = DBC_LAMPS_LENGTH};
    dbc_lamps_pack(&out.lamps, frame.data);
    frame.data[0] = j1850_checksum(frame.data, frame.length);
    if (bench->send(bench->context, &frame, true))
        out.lamps.alive = (uint8_t)((out.lamps.alive + 1) % 16);
}

static void send_status(void) {
    LiftbenchFrame frame = {.id = DBC_BCM_STATUS_ID, .length = DBC_BCM_STATUS_LENGTH};
    dbc_bcm_status_pack(&out.bcm_status, frame.data);
    bench->send(bench->context, &frame, true);
}

/* Whether a period has come round. If so, this moves `due` on, past any that were missed. */
static bool is_due(LiftbenchTime* due, LiftbenchTime period_us, LiftbenchTime now) {
    if (now < *due) return false;
    while (*due <= now) *due += period_us * 1000;
    return true;
}

static LiftbenchTime earlier(LiftbenchTime a, LiftbenchTime b) { return a < b ? a : b; }

uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }

bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    (void)config;
    bench = host;
    dbc_received_init(&in);
    dbc_sent_init(&out);
    for (int i = 0; i < DBC_RECEIVED_COUNT; ++i)
        host->listen(host->context, dbc_received_info(i)->id);
    diagnostics_start(host);
    return true;
}

void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->id == DIAGNOSTIC_REQUEST_ID) {
        diagnostics_receive(frame, now);
    } else if (frame->id != DBC_ENGINE_DATA_ID) {
        const bool known = dbc_received_unpack(&in, frame->id, frame->data, frame->length);
        if (known && frame->id == DBC_LIGHT_SWITCH_ID) switch_heard_at = now;
    } else if (accept_engine_data(frame)) {
        engine_heard_at = now;
    } else if (out.bcm_status.rejected < UINT8_MAX) {
        ++out.bcm_status.rejected;
    }
}

void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->id == DIAGNOSTIC_RESPONSE_ID) diagnostics_sent(now);
}

void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {
    (void)value;
    (void)now;
}

LiftbenchTime liftbench_poll(LiftbenchTime now) {
    if (is_due(&lamps_due, DBC_LAMPS_PERIOD_US, now)) {
        watch_inputs(now);
        switch_lamps();
        dim_lamps();
        work_locks();
        send_lamps();
    }
    if (is_due(&status_due, DBC_BCM_STATUS_PERIOD_US, now)) send_status();
    return earlier(earlier(lamps_due, status_due), diagnostics_poll(now));
}
