/* The reference firmware, but silent: always, or for good once it has been reset.
 *
 * REFERENCE is the path of the reference library. If MUTE is 1, it never runs at all. */

#include <dlfcn.h>

#include <liftbench/firmware/abi.h>

/* Null while the node is silent. */
static void* reference;

/* POSIX lets the address of a function pass through a pointer to an object. */
#define REFERENCE_OF(function) (__extension__(__typeof__(&(function))) dlsym(reference, #function))

uint32_t liftbench_abi_version(void) { return LIFTBENCH_ABI_VERSION; }

bool liftbench_start(const LiftbenchConfig* config, const LiftbenchHost* host) {
    if (MUTE || config->reset_cause != 0) return true;
    reference = dlopen(REFERENCE, RTLD_NOW);
    return reference && REFERENCE_OF(liftbench_start)(config, host);
}

void liftbench_frame_received(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (reference) REFERENCE_OF(liftbench_frame_received)(frame, now);
}

void liftbench_frame_sent(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (reference) REFERENCE_OF(liftbench_frame_sent)(frame, now);
}

void liftbench_wire_changed(const LiftbenchFrame* value, LiftbenchTime now) {
    if (reference) REFERENCE_OF(liftbench_wire_changed)(value, now);
}

LiftbenchTime liftbench_poll(LiftbenchTime now) {
    return reference ? REFERENCE_OF(liftbench_poll)(now) : LIFTBENCH_NEVER;
}
