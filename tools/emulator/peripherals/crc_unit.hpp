#pragma once

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// CRC-32 of whole words, highest bit first, with no final XOR.
class CrcUnit final : public Peripheral {
public:
    explicit CrcUnit(Chip& chip) : Peripheral{chip, registers} {}

    bool write(std::uint32_t offset, std::uint32_t value) override {
        std::uint32_t& sum = reg(dr);
        if (offset == cr && has_bit(value, 0)) sum = 0xFFFFFFFF;
        if (offset != dr) return keep(offset, value);
        sum ^= value;
        for (int bit = 0; bit < 32; ++bit) sum = sum << 1 ^ (has_bit(sum, 31) ? polynomial : 0);
        return true;
    }

    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override {
        if (byte_offset < idr) chip_.not_modelled("a write of less than a word to CRC_DR");
        return merged(0, byte_offset, size, value);
    }

private:
    static constexpr std::uint32_t dr = 0x0, idr = 0x4, cr = 0x8;
    static constexpr std::array<Register, 3> registers{{{dr, 0, 0xFFFFFFFF}, {idr, 0xFF}, {cr}}};
    static constexpr std::uint32_t polynomial = 0x04C11DB7;
};

}  // namespace liftbench::emulator
