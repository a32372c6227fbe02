#include "diagnostics.h"

#include <string.h>

/* The kinds of ISO-TP frame, in the high half of the first byte. */
enum { SINGLE = 0x00, FIRST = 0x10, CONSECUTIVE = 0x20, FLOW = 0x30 };
enum { FLOW_GO = 0, FLOW_WAIT = 1, FLOW_OVERFLOW = 2 };

enum { CLEAR_CODES = 0x14, READ_CODES = 0x19, READ_DATA = 0x22, TESTER_PRESENT = 0x3E };
enum { ANSWERED = 0x40, REFUSED = 0x7F };
enum { NO_SUCH_SERVICE = 0x11, NO_SUCH_FUNCTION = 0x12, WRONG_LENGTH = 0x13, OUT_OF_RANGE = 0x31 };

/* The bits of a trouble code's status. */
enum { TEST_FAILED = 0x01, CONFIRMED = 0x08 };

#define FLOW_TIMEOUT (1000 * LIFTBENCH_MS)

static const char vin[] = "LFTBENCH0BCM00001";
static const uint8_t engine_lost_code[] = {0xC1, 0x00, 0x00}; /* U0100 */

static const LiftbenchHost* bench;
static uint8_t engine_lost_status;

static struct {
    enum { IDLE, AWAITS_FLOW, PAUSES, AWAITS_BUS } state;
    uint8_t bytes[24];
    size_t size;
    size_t sent;
    uint8_t sequence;
    int left_in_block; /* below 0: the tester takes all */
    LiftbenchTime gap;
    LiftbenchTime deadline;
} answer;

static void add_byte(int byte) { answer.bytes[answer.size++] = (uint8_t)byte; }

static void add_bytes(const void* bytes, size_t count) {
    memcpy(answer.bytes + answer.size, bytes, count);
    answer.size += count;
}

/* Each service adds to the answer and returns 0, or returns why it refuses. */

static int read_data(const uint8_t* request, size_t size) {
    if (size != 3) return WRONG_LENGTH;
    if (request[1] != 0xF1 || request[2] != 0x90) return OUT_OF_RANGE;
    add_bytes(request + 1, 2);
    add_bytes(vin, sizeof vin - 1);
    return 0;
}

static int read_codes(const uint8_t* request, size_t size) {
    const uint8_t by_status_mask = 0x02;
    if (size >= 2 && request[1] != by_status_mask) return NO_SUCH_FUNCTION;
    if (size != 3) return WRONG_LENGTH;
    add_byte(by_status_mask);
    add_byte(TEST_FAILED | CONFIRMED);
    if ((engine_lost_status & request[2]) == 0) return 0;
    add_bytes(engine_lost_code, sizeof engine_lost_code);
    add_byte(engine_lost_status);
    return 0;
}

static int clear_codes(const uint8_t* request, size_t size) {
    if (size != 4) return WRONG_LENGTH;
    if ((request[1] & request[2] & request[3]) != 0xFF) return OUT_OF_RANGE;
    engine_lost_status = 0;
    return 0;
}

static int tester_present(const uint8_t* request, size_t size) {
    const uint8_t no_answer = 0x80;
    if (size != 2) return WRONG_LENGTH;
    if (request[1] != 0 && request[1] != no_answer) return NO_SUCH_FUNCTION;
    add_byte(0);
    if (request[1] == no_answer) answer.size = 0;
    return 0;
}

static int serve(const uint8_t* request, size_t size) {
    switch (request[0]) {
    case CLEAR_CODES: return clear_codes(request, size);
    case READ_CODES: return read_codes(request, size);
    case READ_DATA: return read_data(request, size);
    case TESTER_PRESENT: return tester_present(request, size);
    default: return NO_SUCH_SERVICE;
    }
}

/* Sends the frame's head, and as much of the rest of the answer as fits behind it. */
static void send_part(const uint8_t* head, size_t head_size) {
    LiftbenchFrame frame = {.id = DIAGNOSTIC_RESPONSE_ID, .length = 8};
    size_t count = answer.size - answer.sent;
    if (count > frame.length - head_size) count = frame.length - head_size;
    memset(frame.data, 0xCC, frame.length);
    memcpy(frame.data, head, head_size);
    memcpy(frame.data + head_size, answer.bytes + answer.sent, count);
    answer.sent += count;
    if (!bench->send(bench->context, &frame, false) || answer.sent == answer.size)
        answer.state = IDLE;
}

static void await_flow(LiftbenchTime now) {
    answer.state = AWAITS_FLOW;
    answer.deadline = now + FLOW_TIMEOUT;
}

static void take_request(const uint8_t* request, size_t size, LiftbenchTime now) {
    memset(&answer, 0, sizeof answer);
    add_byte(request[0] | ANSWERED);
    const int refusal = serve(request, size);
    if (refusal != 0) {
        answer.size = 0;
        add_byte(REFUSED);
        add_byte(request[0]);
        add_byte(refusal);
    }
    if (answer.size > 7) {
        await_flow(now);
        send_part((const uint8_t[]){FIRST, (uint8_t)answer.size}, 2);
    } else if (answer.size > 0) {
        send_part((const uint8_t[]){(uint8_t)(SINGLE | answer.size)}, 1);
    }
}

static LiftbenchTime least_gap(uint8_t code) {
    if (code >= 0xF1 && code <= 0xF9) return (code - 0xF0) * LIFTBENCH_MS / 10;
    return (code < 0x7F ? code : 0x7F) * LIFTBENCH_MS;
}

static void take_flow(const uint8_t* data, LiftbenchTime now) {
    if (data[0] == (FLOW | FLOW_WAIT)) {
        await_flow(now);
        return;
    }
    answer.state = data[0] == (FLOW | FLOW_GO) ? PAUSES : IDLE;
    answer.left_in_block = data[1] == 0 ? -1 : data[1];
    answer.gap = least_gap(data[2]);
    answer.deadline = now;
}

void diagnostics_start(const LiftbenchHost* host) {
    bench = host;
    host->listen(host->context, DIAGNOSTIC_REQUEST_ID);
}

void diagnostics_receive(const LiftbenchFrame* frame, LiftbenchTime now) {
    if (frame->length < 2) return;
    const int kind = frame->data[0] & 0xF0;
    if (kind == SINGLE && frame->data[0] > 0 && frame->data[0] < frame->length) {
        take_request(frame->data + 1, frame->data[0], now);
    } else if (kind == FIRST) {
        memset(&answer, 0, sizeof answer);
        send_part((const uint8_t[]){FLOW | FLOW_OVERFLOW, 0, 0}, 3);
    } else if (kind == FLOW && frame->length >= 3 && answer.state == AWAITS_FLOW) {
        take_flow(frame->data, now);
    }
    bench->request_poll(bench->context);
}

void diagnostics_sent(LiftbenchTime now) {
    if (answer.state != AWAITS_BUS) return;
    answer.state = PAUSES;
    answer.deadline = now + answer.gap;
    if (--answer.left_in_block == 0) await_flow(now);
    bench->request_poll(bench->context);
}

LiftbenchTime diagnostics_poll(LiftbenchTime now) {
    if (answer.state == IDLE || answer.state == AWAITS_BUS) return LIFTBENCH_NEVER;
    if (now < answer.deadline) return answer.deadline;
    if (answer.state == AWAITS_FLOW) {
        answer.state = IDLE;
    } else {
        answer.state = AWAITS_BUS;
        send_part((const uint8_t[]){(uint8_t)(CONSECUTIVE | ++answer.sequence % 16)}, 1);
    }
    return LIFTBENCH_NEVER;
}

void diagnostics_note_engine(bool lost) {
    engine_lost_status = (uint8_t)(lost ? TEST_FAILED | CONFIRMED : engine_lost_status & CONFIRMED);
}
