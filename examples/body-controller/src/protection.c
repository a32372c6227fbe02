#include "protection.h"

static uint8_t crc8(uint8_t crc, const uint8_t* bytes, size_t count) {
    for (size_t i = 0; i < count; ++i) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; ++bit) crc = (uint8_t)(crc << 1 ^ (crc >= 0x80 ? 0x1D : 0));
    }
    return crc;
}

uint8_t j1850_checksum(const uint8_t* data, size_t length) {
    return (uint8_t)(crc8(0xFF, data + 1, length - 1) ^ 0xFF);
}

uint8_t profile_1_checksum(const uint8_t* data, size_t length, uint16_t data_id) {
    const uint8_t id[] = {(uint8_t)data_id, (uint8_t)(data_id >> 8)};
    return crc8(crc8(0, id, sizeof id), data + 1, length - 1);
}
