/* A small UDS server on ISO-TP. A request must fit one frame, and an answer may take several. */
#ifndef DIAGNOSTICS_H
#define DIAGNOSTICS_H

#include <liftbench/firmware/abi.h>

#define DIAGNOSTIC_REQUEST_ID 0x740U
#define DIAGNOSTIC_RESPONSE_ID 0x748U

void diagnostics_start(const LiftbenchHost* host);

/* Takes a frame of the request ID. */
void diagnostics_receive(const LiftbenchFrame* frame, LiftbenchTime now);

/* A frame of the response ID has gone out. */
void diagnostics_sent(LiftbenchTime now);

/* Sends what is due, and returns when to be called again. */
LiftbenchTime diagnostics_poll(LiftbenchTime now);

/* Keeps the trouble code for a silent engine, which stays stored until a tester clears it. */
void diagnostics_note_engine(bool lost);

#endif
