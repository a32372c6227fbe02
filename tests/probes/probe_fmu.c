/* An FMU for the tests, of the version FMI (2 or 3). tests/support/small_fmus.py describes it. */

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GAIN, U, X, N, TWICE, B, NOT_B, TROUBLE, FROM_FILE, STARTS, VALUE_COUNT };
enum { CRASH = 1, HANG, FAIL, NOT_A_NUMBER, EXIT, END, ABORT };
enum { OK, WARNING, DISCARD, ERROR };

static double values[VALUE_COUNT] = {[GAIN] = 2};
static void* environment;

static void* start(const char* resources) {
    char path[4096];
    char line[32];
    snprintf(path, sizeof path, "%s/number.txt", resources);
    FILE* file = fopen(path, "r");
    if (file == NULL) return NULL;
    if (fgets(line, sizeof line, file) != NULL) values[FROM_FILE] = strtod(line, NULL);
    fclose(file);
    ++values[STARTS];
    return values;
}

static void say(const char* text);

static int step(double length) {
    values[X] += values[GAIN] * values[U] * length;
    values[TWICE] = 2 * values[N];
    values[NOT_B] = values[B] == 0;
    volatile int* volatile nowhere = NULL;
    switch ((int)values[TROUBLE]) {
    case CRASH: return *nowhere; /* NOLINT(clang-analyzer-core.NullDereference) */
    case HANG:
        while (nowhere == NULL) {
        }
        return OK;
    case FAIL: say("the solver gave up"); return ERROR;
    case NOT_A_NUMBER: values[X] = NAN; return OK;
    case EXIT: exit(0);
    case END: return DISCARD;
    case ABORT: abort();
    default: return OK;
    }
}

#define PASTE(version, name) fmi##version##name
#define EXPAND(version, name) PASTE(version, name)
#define NAMED(name) EXPAND(FMI, name)

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming) */
#define ACCESSORS(name, Type)                                                                  \
    int NAMED(Get##name)(const double* own, const unsigned* places, size_t count, Type* out) { \
        for (size_t i = 0; i < count; ++i) out[i] = (Type)own[places[i]];                      \
        return OK;                                                                             \
    }                                                                                          \
    int NAMED(Set##name)(double* own, const unsigned* places, size_t count, const Type* in) {  \
        for (size_t i = 0; i < count; ++i) own[places[i]] = in[i];                             \
        return OK;                                                                             \
    }

int NAMED(SetDebugLogging)(void) { return OK; }
int NAMED(EnterInitializationMode)(void) { return OK; }
int NAMED(ExitInitializationMode)(void) {
    say("ready");
    return step(0);
}
int NAMED(Terminate)(void) { return OK; }
void NAMED(FreeInstance)(void) {}

#if FMI == 2

typedef struct Callbacks {
    void (*log)(void*, const char*, int, const char*, const char*, ...);
    void* unused[3];
    void* environment;
} Callbacks;

static const Callbacks* callbacks;
static void say(const char* text) {
    callbacks->log(environment, "probe", WARNING, "logAll", "%s, at %d", text, 100);
}

void* fmi2Instantiate(const char* name, int type, const char* token, const char* resources,
                      const Callbacks* given) {
    callbacks = given;
    environment = given->environment;
    if (name == NULL || type != 1 || strcmp(token, "{probe}") != 0) return NULL;
    return start(resources + strlen("file://"));
}
int fmi2SetupExperiment(void) { return OK; }
int fmi2DoStep(void* own, double now, double length) {
    return own == values && now >= 0 ? step(length) : ERROR;
}
int fmi2GetBooleanStatus(const double* own, int kind, int* value) {
    *value = kind == 3 && (int)own[TROUBLE] == END;
    return OK;
}
ACCESSORS(Real, double)
ACCESSORS(Integer, int)
ACCESSORS(Boolean, int)

#else

typedef void Log(void*, int, const char*, const char*);

static Log* logger;
static void say(const char* text) {
    char line[100];
    snprintf(line, sizeof line, "%s, at %d", text, 100);
    logger(environment, WARNING, "logAll", line);
}

void* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources,
                                  bool visible, bool logs, bool has_events, bool returns_early,
                                  const unsigned* wanted, size_t count, void* given, Log* log) {
    (void)visible, (void)logs, (void)wanted;
    logger = log;
    environment = given;
    if (name == NULL || has_events || returns_early || count != 0) return NULL;
    return strcmp(token, "{probe}") == 0 ? start(resources) : NULL;
}
int fmi3DoStep(const double* own, double now, double length, bool no_return, bool* has_event,
               bool* ends, bool* is_early, double* reached) {
    *has_event = *is_early = false;
    *ends = (int)own[TROUBLE] == END;
    *reached = now + length;
    return no_return ? step(length) : ERROR;
}
ACCESSORS(Float64, double)
ACCESSORS(Int32, int)
ACCESSORS(Boolean, bool)

#endif
/* NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming) */
