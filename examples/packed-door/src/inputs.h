/* What the door knows from the bus. A frame counts only if it is whole, new and recent. */
#ifndef INPUTS_H
#define INPUTS_H

#include <liftbench/firmware/abi.h>

typedef enum Side { LEFT, RIGHT } Side;

typedef struct Inputs {
    bool hears_sensors; /* without this, `shut`, `open` and `blocked` are old */
    bool shut[2];
    bool open[2];
    bool blocked;   /* something is in the way of either leaf */
    bool car_ready; /* it stands level at a front landing */
    bool named;     /* the dispatcher wants this door open here */
    bool hears_load;
    bool overloaded;
    int mass_kg;
    LiftbenchTime dwell; /* 0 if the door may choose */
} Inputs;

void inputs_start(const LiftbenchHost* host);
void inputs_receive(const LiftbenchFrame* frame, LiftbenchTime now);
Inputs inputs_at(LiftbenchTime now);

/* SAE J1850's CRC of all bytes but the first, which holds it. */
uint8_t frame_checksum(const LiftbenchFrame* frame);

#endif
