/* A cart as an FMU for co-simulation, FMI 2. A modelling tool would export such a thing; this one
 * is written out so that the example needs only a compiler. */

#include <math.h>
#include <stdlib.h>

#define GRAVITY 9.81

typedef enum Status { OK = 0, ERROR = 3 } Status;

/* The value references of modelDescription.xml. */
enum { MASS, DRAG, FORCE, SLOPE, SPEED, VALUE_COUNT };

typedef struct Cart {
    double values[VALUE_COUNT];
} Cart;

/* NOLINTBEGIN(readability-identifier-naming): the standard gives these names */

const char* fmi2GetTypesPlatform(void) { return "default"; }
const char* fmi2GetVersion(void) { return "2.0"; }

Status fmi2Reset(Cart* cart) {
    *cart = (Cart){{[MASS] = 1200, [DRAG] = 50}};
    return OK;
}

Cart* fmi2Instantiate(void) {
    Cart* cart = malloc(sizeof *cart);
    if (cart != NULL) fmi2Reset(cart);
    return cart;
}

void fmi2FreeInstance(Cart* cart) { free(cart); }

Status fmi2GetReal(const Cart* cart, const unsigned* references, size_t count, double* values) {
    for (size_t i = 0; i < count; ++i) {
        if (references[i] >= VALUE_COUNT) return ERROR;
        values[i] = cart->values[references[i]];
    }
    return OK;
}

Status fmi2SetReal(Cart* cart, const unsigned* references, size_t count, const double* values) {
    for (size_t i = 0; i < count; ++i) {
        if (references[i] >= VALUE_COUNT) return ERROR;
        cart->values[references[i]] = values[i];
    }
    return OK;
}

/* The inputs hold still during a step, so the solution is exact. */
Status fmi2DoStep(Cart* cart, double now, double step) {
    (void)now;
    double* value = cart->values;
    const double settles_at = (value[FORCE] - value[MASS] * GRAVITY * value[SLOPE]) / value[DRAG];
    value[SPEED] =
        settles_at + (value[SPEED] - settles_at) * exp(-step * value[DRAG] / value[MASS]);
    return OK;
}

/* An FMU must have every function of the standard. These need none of their arguments. */
#define ANSWER(name, status) \
    Status name(void) { return status; }

ANSWER(fmi2SetDebugLogging, OK)
ANSWER(fmi2SetupExperiment, OK)
ANSWER(fmi2EnterInitializationMode, OK)
ANSWER(fmi2ExitInitializationMode, OK)
ANSWER(fmi2Terminate, OK)
ANSWER(fmi2GetInteger, ERROR)
ANSWER(fmi2GetBoolean, ERROR)
ANSWER(fmi2GetString, ERROR)
ANSWER(fmi2SetInteger, ERROR)
ANSWER(fmi2SetBoolean, ERROR)
ANSWER(fmi2SetString, ERROR)
ANSWER(fmi2GetFMUstate, ERROR)
ANSWER(fmi2SetFMUstate, ERROR)
ANSWER(fmi2FreeFMUstate, ERROR)
ANSWER(fmi2SerializedFMUstateSize, ERROR)
ANSWER(fmi2SerializeFMUstate, ERROR)
ANSWER(fmi2DeSerializeFMUstate, ERROR)
ANSWER(fmi2GetDirectionalDerivative, ERROR)
ANSWER(fmi2SetRealInputDerivatives, ERROR)
ANSWER(fmi2GetRealOutputDerivatives, ERROR)
ANSWER(fmi2CancelStep, ERROR)
ANSWER(fmi2GetStatus, ERROR)
ANSWER(fmi2GetRealStatus, ERROR)
ANSWER(fmi2GetIntegerStatus, ERROR)
ANSWER(fmi2GetBooleanStatus, ERROR)
ANSWER(fmi2GetStringStatus, ERROR)

/* NOLINTEND(readability-identifier-naming) */
