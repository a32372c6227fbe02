/* A plant to start from: a heater warms a body that loses heat to the room. */

#include <math.h>

#include <liftbench/plant/abi.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SAMPLING_PERIOD (10 * LIFTBENCH_PLANT_MS)

/* The bench passes values in the order of these lists. */
enum { POWER, ROOM };
enum { TEMPERATURE };
enum { CAPACITY, LOSS };

static const LiftbenchPlantValue input_list[] = {
    [POWER] = {.name = "power", .unit = "W"},
    [ROOM] = {.name = "room", .unit = "degC", .start = 20},
};
static const LiftbenchPlantValue output_list[] = {
    [TEMPERATURE] = {.name = "temperature", .unit = "degC"},
};
static const LiftbenchPlantValue parameter_list[] = {
    [CAPACITY] = {.name = "capacity", .unit = "J/K", .start = 100},
    [LOSS] = {.name = "loss", .unit = "W/K", .start = 10},
};

static double capacity, loss;
static double temperature, settles_at;
static LiftbenchPlantTime last_step;

const LiftbenchPlantDescription* liftbench_plant_describe(void) {
    static const LiftbenchPlantDescription description = {
        .abi_version = LIFTBENCH_PLANT_ABI_VERSION,
        .inputs = input_list,
        .input_count = COUNT(input_list),
        .outputs = output_list,
        .output_count = COUNT(output_list),
        .parameters = parameter_list,
        .parameter_count = COUNT(parameter_list),
    };
    return &description;
}

bool liftbench_plant_start(const double* parameters, const LiftbenchPlantHost* host) {
    capacity = parameters[CAPACITY];
    loss = parameters[LOSS];
    if (capacity > 0 && loss > 0) return true;
    host->log(host->context, "capacity and loss must be above 0");
    return false;
}

LiftbenchPlantTime liftbench_plant_step(LiftbenchPlantTime now, const double* inputs,
                                        double* outputs) {
    /* First the time since the last call passes, under the inputs of that call. */
    const double seconds = (double)(now - last_step) / 1e9;
    temperature = settles_at + (temperature - settles_at) * exp(-seconds * loss / capacity);
    if (now == 0) temperature = inputs[ROOM];
    last_step = now;

    settles_at = inputs[ROOM] + inputs[POWER] / loss;
    outputs[TEMPERATURE] = temperature;
    return now + SAMPLING_PERIOD;
}
