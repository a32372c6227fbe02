/* The C ABI between a node's firmware and whatever it runs on. C99 or later, or C++.
 *
 * Firmware defines the six functions at the end of this file. Built as a shared library, it runs
 * inside the bench (`library:` in a bench file). `liftbench_add_firmware` in CMake also makes the
 * same source into a Linux program and an STM32F103 image.
 *
 * One copy of the firmware is one node, so it may keep its state in statics. The bench loads a
 * fresh, private copy for each node and each reset. The functions are called one at a time from
 * one thread, and must return without waiting.
 *
 * Version 1 has classic frames on one bus. For CAN FD or several buses, define
 * LIFTBENCH_ABI_VERSION as 2 before this file is included: only `LiftbenchFrame` differs. Firmware
 * gets only what its version has.
 */
#ifndef LIFTBENCH_FIRMWARE_ABI_H
#define LIFTBENCH_FIRMWARE_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef LIFTBENCH_ABI_VERSION
#define LIFTBENCH_ABI_VERSION 1U
#endif
#define LIFTBENCH_LATEST_ABI_VERSION 2U

/* Nanoseconds. As an instant it is on the node's own clock, which is 0 at `liftbench_start`. */
typedef int64_t LiftbenchTime;

#define LIFTBENCH_MS INT64_C(1000000)
#define LIFTBENCH_NEVER INT64_MAX

/* Flags in a frame's ID, as in SocketCAN. All of the lift's IDs are extended. */
#define LIFTBENCH_EXTENDED 0x80000000U
#define LIFTBENCH_REMOTE 0x40000000U

/* The ID of a message on the network, and of the same value on its wire. */
#define LIFTBENCH_NETWORK_ID(type, instance) \
    (LIFTBENCH_EXTENDED | (uint32_t)(type) << 8 | (uint32_t)(instance))
#define LIFTBENCH_WIRE_ID(type, instance) (LIFTBENCH_NETWORK_ID(type, instance) | 0x10000U)

/* A frame's flags, as in SocketCAN: the bit rate switch, the error state indicator, and CAN FD. */
#define LIFTBENCH_BRS 0x01U
#define LIFTBENCH_ESI 0x02U
#define LIFTBENCH_FD 0x04U

/* A frame of version 2, laid out as SocketCAN's `canfd_frame` is. */
typedef struct LiftbenchBusFrame {
    uint32_t id;
    uint8_t length; /* 0 to 8. With LIFTBENCH_FD up to 64, and sent with zeros up to an FD length */
    uint8_t flags;  /* 0 for a classic frame */
    uint8_t bus;    /* its place in `LiftbenchConfig.buses` */
    uint8_t reserved; /* 0 */
    uint8_t data[64];
} LiftbenchBusFrame;

#if LIFTBENCH_ABI_VERSION >= 2
typedef LiftbenchBusFrame LiftbenchFrame;
#else
/* A CAN frame, or a wire's value. It is laid out as SocketCAN's `can_frame` is. */
typedef struct LiftbenchFrame {
    uint32_t id;
    uint8_t length;    /* 0 to 8 */
    uint8_t flags;     /* 0 */
    uint16_t reserved; /* 0 */
    uint8_t data[8];
} LiftbenchFrame;
#endif

/* The kinds of controller, and how each counts its instances. Floors f count from 1. Hallway h
 * is FRONT 0 or BACK 1, side s is LEFT 0 or RIGHT 1, and direction d is UP 0 or DOWN 1. A
 * controller's own messages and wires have its instance. */
/* NOLINTNEXTLINE(performance-enum-size): C99 has no other size */
enum {
    LIFTBENCH_DRIVE_CONTROL = 0,        /* 0 */
    LIFTBENCH_DISPATCHER = 1,           /* 0 */
    LIFTBENCH_DOOR_CONTROL = 2,         /* 2h + s */
    LIFTBENCH_CAR_BUTTON_CONTROL = 3,   /* 2(f-1) + h */
    LIFTBENCH_LANTERN_CONTROL = 4,      /* d */
    LIFTBENCH_CAR_POSITION_CONTROL = 5, /* 0 */
    LIFTBENCH_HALL_BUTTON_CONTROL = 6   /* 4(f-1) + 2h + d */
};

typedef struct LiftbenchController {
    uint8_t kind;
    uint8_t instance;
} LiftbenchController;

/* A period that the bench file declares for a message, of this node or of another. */
typedef struct LiftbenchPeriod {
    uint32_t id;
    LiftbenchTime period; /* 0: on events only. LIFTBENCH_NEVER: it is not sent */
} LiftbenchPeriod;

typedef struct LiftbenchBuilding {
    int32_t floors;
    int32_t floor_height_mm;
    uint64_t landings[2]; /* by hallway; bit 0 is floor 1 */
    int32_t fast_mm_s;
    int32_t slow_mm_s;
    int32_t level_mm_s;
    int32_t acceleration_mm_s2;
    int32_t jerk_mm_s3;      /* 0: not limited */
    int32_t floor_zone_mm;   /* AtFloor holds this far above and below a landing */
    int32_t mark_spacing_mm; /* CarLevelPosition moves in these steps */
    int32_t capacity_tenth_lb;
    bool levelling;    /* the Level sensors and the LEVEL speed are in use */
    bool instant_stop; /* STOP halts the car at once */
} LiftbenchBuilding;

/* One of the node's buses. */
typedef struct LiftbenchBus {
    const char* name;
    uint32_t bitrate;
    uint32_t data_bitrate; /* 0: it carries no CAN FD */
} LiftbenchBus;

/* All that a node knows before it hears anything. */
typedef struct LiftbenchConfig {
    LiftbenchBuilding building;
    const LiftbenchController* controllers; /* the controllers that this node must be */
    size_t controller_count;
    const LiftbenchPeriod* periods; /* only the periods that are not the usual ones */
    size_t period_count;

    /* Zeroed RAM for the firmware to use as it likes, aligned to 8 bytes. On a board it is all
     * that the statics and the stack leave; elsewhere 128 KiB. */
    void* memory;
    size_t memory_size;

    /* For NodeStatus, which is optional. */
    uint32_t image_crc;
    uint8_t node_number;
    uint8_t reset_cause; /* POWER 0, PIN 1, SOFTWARE 2, WATCHDOG 3, OTHER 4 */

    /* The wires are a link that can fail. Write each of yours again at least every 500 ms, and
     * Drive and DoorMotor every 50 ms. Doing so when this is false does no harm. */
    bool refresh_wires;

    /* The node's own buses, at least one, in the order of the bench file. */
    const LiftbenchBus* buses;
    size_t bus_count;
} LiftbenchConfig;

/* What firmware may ask for, from within one of its own six functions. No call waits, or calls
 * back. Each takes `context` first, and copies what it is given. */
typedef struct LiftbenchHost {
    void* context;

    /* Queues a frame for the bus, where the lowest ID goes first. A periodic frame replaces a
     * periodic one of its ID that is still waiting. False if the frame was not queued. */
    bool (*send)(void* context, const LiftbenchFrame* frame, bool periodic);

    /* Sets one of this node's motors or lamps. */
    void (*write_wire)(void* context, const LiftbenchFrame* value);

    /* Asks for a network or wire ID, on all of the node's buses. Call it during `liftbench_start`,
     * after which a board's filters are fixed. IDs that were not asked for may come too. */
    void (*listen)(void* context, uint32_t id);

    /* Has `liftbench_poll` called as soon as may be, whatever it last returned. */
    void (*request_poll)(void* context);

    /* One line of text, without its end. The bench shows and records it with the time. */
    void (*log)(void* context, const char* line, size_t length);
} LiftbenchHost;

#ifdef __GNUC__
#define LIFTBENCH_EXPORT __attribute__((visibility("default")))
#else
#define LIFTBENCH_EXPORT
#endif

/* Return LIFTBENCH_ABI_VERSION. */
LIFTBENCH_EXPORT uint32_t liftbench_abi_version(void);

/* The node has been powered or reset. Both arguments, and all that they point to, last as long as
 * the node runs. Return false if the firmware cannot be this node; nothing more is then called.
 * Otherwise each wire from the plant follows with its present value, and `liftbench_poll`. */
LIFTBENCH_EXPORT bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host);

/* Another sender's frame has come. Its length and values may be wrong. */
LIFTBENCH_EXPORT void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now);

/* One of this node's frames has gone out. A node does not receive its own frames, so this is when
 * its other controllers should get them. */
LIFTBENCH_EXPORT void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now);

/* A wire from the plant has a new value or, with `refresh_wires`, perhaps the same again. */
LIFTBENCH_EXPORT void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now);

/* Do what is due, and return when to be called again, or LIFTBENCH_NEVER. It may be called
 * sooner, and on a real clock it is always a little late. */
LIFTBENCH_EXPORT LiftbenchTime liftbench_poll(LiftbenchTime now);

#ifdef __cplusplus
}
#endif

#endif
