/* The checksums of this network. Each is in a frame's first byte, and covers the others. */
#ifndef PROTECTION_H
#define PROTECTION_H

#include <stddef.h>
#include <stdint.h>

uint8_t j1850_checksum(const uint8_t* data, size_t length);

/* AUTOSAR's E2E profile 1, with both bytes of the data ID. */
uint8_t profile_1_checksum(const uint8_t* data, size_t length, uint16_t data_id);

#endif
