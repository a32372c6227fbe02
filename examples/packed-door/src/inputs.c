#include "inputs.h"

#include "messages.h"

#define CAPACITY_KG 635
#define FLOOR_HEIGHT_M 5
#define FLOORS 8

/* A reversal must be answered within 200 ms, even if the frames that report it are lost. */
#define SENSORS_LAST (160 * LIFTBENCH_MS)
#define OTHERS_LAST (400 * LIFTBENCH_MS)

typedef struct Source {
    uint32_t id;
    int count;
    LiftbenchTime lasts;
    LiftbenchTime good_until;
} Source;

enum { SENSORS, SHAFT, MOTION, DISPATCH, LOAD, SOURCE_COUNT };

static Source sources[] = {
    [SENSORS] = {.id = DBC_DOOR_SENSORS_ID, .lasts = SENSORS_LAST},
    [SHAFT] = {.id = DBC_SHAFT_ID, .lasts = OTHERS_LAST},
    [MOTION] = {.id = DBC_MOTION_ID, .lasts = OTHERS_LAST},
    [DISPATCH] = {.id = DBC_DISPATCH_ID, .lasts = OTHERS_LAST},
    [LOAD] = {.id = DBC_LOAD_ID, .lasts = OTHERS_LAST},
};
static struct dbc_received in;

uint8_t frame_checksum(const LiftbenchFrame* frame) {
    uint8_t crc = 0xFF;
    for (size_t i = 1; i < frame->length; ++i) {
        crc ^= frame->data[i];
        for (int bit = 0; bit < 8; ++bit) crc = (uint8_t)(crc << 1 ^ (crc >= 0x80 ? 0x1D : 0));
    }
    return (uint8_t)(crc ^ 0xFF);
}

void inputs_start(const LiftbenchHost* host) {
    dbc_received_init(&in);
    for (Source* source = sources; source < sources + SOURCE_COUNT; ++source) {
        source->count = -1;
        host->listen(host->context, source->id);
    }
}

void inputs_receive(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->length < 2 || frame->data[0] != frame_checksum(frame)) return;
    const int count = frame->data[1] >> 4;
    for (Source* source = sources; source < sources + SOURCE_COUNT; ++source) {
        if (source->id != frame->id || source->count == count) continue;
        if (!dbc_received_unpack(&in, frame->id, frame->data, frame->length)) return;
        source->count = count;
        source->good_until = now + source->lasts;
    }
}

static bool in_zone(int floor) {
    const uint8_t zones[FLOORS] = {in.shaft.zone1, 0,
                                   in.shaft.zone3, in.shaft.zone4,
                                   in.shaft.zone5, in.shaft.zone6,
                                   in.shaft.zone7, in.shaft.zone8};
    return floor >= 1 && floor <= FLOORS && zones[floor - 1];
}

Inputs inputs_at(LiftbenchTime now) {
    bool heard[SOURCE_COUNT];
    for (int i = 0; i < SOURCE_COUNT; ++i) heard[i] = now < sources[i].good_until;
    const struct dbc_door_sensors* sensors = &in.door_sensors;
    const double height = dbc_shaft_height_to_physical(in.shaft.height);
    const int floor = (int)(height / FLOOR_HEIGHT_M + 1.5);
    const bool front = in.dispatch.doors == DBC_DISPATCH_DOORS_FRONT ||
                       in.dispatch.doors == DBC_DISPATCH_DOORS_BOTH;
    return (Inputs){
        .hears_sensors = heard[SENSORS],
        .shut = {sensors->left_shut, sensors->right_shut},
        .open = {!sensors->left_ajar, !sensors->right_ajar},
        .blocked = sensors->left_blocked || sensors->right_blocked,
        .car_ready = heard[SHAFT] && in_zone(floor) && in.shaft.not_low && in.shaft.not_high &&
                     heard[MOTION] && in.motion.speed == 0,
        .named = heard[DISPATCH] && front && in.dispatch.target == floor,
        .hears_load = heard[LOAD],
        .overloaded = in.load.overload || in.load.mass > CAPACITY_KG,
        .mass_kg = in.load.mass,
        .dwell = in.dispatch.dwell * (100 * LIFTBENCH_MS),
    };
}
