/* The C ABI between a plant library and the bench. C99 or later, or C++.
 *
 * A plant defines the three functions at the end of this file, and is built as a shared library
 * (`plant: {library: FILE}` in a bench file). A model on the simulation library gets them from
 * <liftbench/plant/sim/plant_library.hpp>.
 *
 * The bench loads a fresh, private copy for each run, so a plant may keep its state in statics. The
 * functions are called one at a time from one thread.
 */
#ifndef LIFTBENCH_PLANT_ABI_H
#define LIFTBENCH_PLANT_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LIFTBENCH_PLANT_ABI_VERSION 1U

/* Nanoseconds on the scenario's clock. */
typedef int64_t LiftbenchPlantTime;

#define LIFTBENCH_PLANT_MS INT64_C(1000000)
#define LIFTBENCH_PLANT_NEVER INT64_MAX
#define LIFTBENCH_PLANT_FAILED INT64_C(-1)

/* Every value is passed as a double. An integer is whole, and a boolean is 0 or 1. */
#define LIFTBENCH_PLANT_REAL 0U
#define LIFTBENCH_PLANT_INTEGER 1U
#define LIFTBENCH_PLANT_BOOLEAN 2U

typedef struct LiftbenchPlantValue {
    const char* name; /* no two of a plant's inputs and outputs may have the same */
    const char* unit; /* such as "m/s"; may be null */
    double start;     /* an input's value until it is driven, or a parameter's default */
    uint32_t type;
} LiftbenchPlantValue;

typedef struct LiftbenchPlantDescription {
    uint32_t abi_version; /* LIFTBENCH_PLANT_ABI_VERSION */
    const LiftbenchPlantValue* inputs;
    size_t input_count;
    const LiftbenchPlantValue* outputs;
    size_t output_count;
    const LiftbenchPlantValue* parameters;
    size_t parameter_count;
} LiftbenchPlantDescription;

typedef struct LiftbenchPlantHost {
    void* context;

    /* Shows and records a line of text. After a failure, the last line is given as its cause. */
    void (*log)(void* context, const char* line);

    /* The run's seed. A plant that draws only from this repeats itself. */
    uint32_t seed;
} LiftbenchPlantHost;

#define LIFTBENCH_PLANT_EXPORT __attribute__((visibility("default")))

/* Called first, and also in copies that never start. What it returns must last and never differ. */
LIFTBENCH_PLANT_EXPORT const LiftbenchPlantDescription* liftbench_plant_describe(void);

/* Takes the parameters, in the order of the description. `host` lasts until the run is over. False
 * makes the run invalid. */
LIFTBENCH_PLANT_EXPORT bool liftbench_plant_start(const double* parameters,
                                                  const LiftbenchPlantHost* host);

/* Moves the plant on to `now` under the inputs of the call before, takes these inputs, and writes
 * the outputs. An output that is not written keeps its value.
 *
 * Returns the time of the next call, which is after `now`; or LIFTBENCH_PLANT_NEVER; or
 * LIFTBENCH_PLANT_FAILED, which makes the run invalid. It is also called at 0 and whenever an
 * input has changed, so it may be called several times at one instant. */
LIFTBENCH_PLANT_EXPORT LiftbenchPlantTime liftbench_plant_step(LiftbenchPlantTime now,
                                                               const double* inputs,
                                                               double* outputs);

#ifdef __cplusplus
}
#endif

#endif
