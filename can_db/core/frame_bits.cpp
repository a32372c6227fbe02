#include <array>

#include <liftbench/can_db/core/frame_bits.hpp>

// The stuffed part of a frame (ISO 11898-1) runs from start of frame to the end of the CRC. Both
// the CRC and the stuffing go a byte at a time, by tables.

namespace liftbench {
namespace {

constexpr int crc_bits = 15;
constexpr unsigned crc_mask = (1U << crc_bits) - 1;
constexpr unsigned crc_polynomial = 0x4599;

constexpr auto crc_table = [] {
    std::array<std::uint16_t, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
        unsigned crc = byte << (crc_bits - 8);
        for (int i = 0; i < 8; ++i)
            crc = (crc << 1 & crc_mask) ^ (crc >> (crc_bits - 1) != 0 ? crc_polynomial : 0);
        table[byte] = static_cast<std::uint16_t>(crc);
    }
    return table;
}();

constexpr unsigned longest_run = 5;

struct Stuffing {
    std::uint8_t state;  ///< twice the length of the run so far, plus its bit
    std::uint8_t stuff_bits;
};

constexpr auto stuffing_table = [] {
    std::array<std::array<Stuffing, 256>, std::size_t{2} * longest_run> table{};
    for (unsigned state = 0; state < table.size(); ++state) {
        for (unsigned byte = 0; byte < 256; ++byte) {
            unsigned last = state % 2;
            unsigned run = state / 2;
            Stuffing& after = table[state][byte];
            for (int i = 7; i >= 0; --i) {
                const unsigned bit = byte >> i & 1U;
                run = bit == last ? run + 1 : 1;
                last = bit;
                if (run < longest_run) continue;
                ++after.stuff_bits;
                last ^= 1U;
                run = 1;
            }
            after.state = static_cast<std::uint8_t>(2 * run + last);
        }
    }
    return table;
}();

/// CRC delimiter, acknowledge slot and delimiter, and end of frame.
constexpr int trailer_bits = 1 + 2 + 7;

}  // namespace

int frame_bits(const Frame& frame) {
    unsigned crc = 0;
    unsigned state = 0;
    int stuff_bits = 0;
    const auto stuff = [&](std::uint64_t byte) {
        const Stuffing after = stuffing_table[state][byte & 0xFF];
        state = after.state;
        stuff_bits += after.stuff_bits;
    };
    const auto check = [&](std::uint64_t byte) {
        crc = (crc << 8 & crc_mask) ^ crc_table[(crc >> (crc_bits - 8) ^ byte) & 0xFF];
    };

    // Start of frame, the arbitration field, two dominant bits and the length. To fill whole
    // bytes, zeros before it leave the CRC alone, and alternating bits the stuffing.
    const std::uint64_t key = frame.id.arbitration_key();
    const int header_bits = frame.id.is_extended() ? 39 : 19;
    const std::uint64_t header = (frame.id.is_extended() ? key : key >> 20) << 6 | frame.length;
    for (int shift = header_bits / 8 * 8; shift >= 0; shift -= 8) {
        check(header >> shift);
        stuff((header | std::uint64_t{0b10101} << header_bits) >> shift);
    }
    const int length = frame.id.is_remote() ? 0 : frame.length;
    for (int i = 0; i < length; ++i) {
        check(frame.data[static_cast<std::size_t>(i)]);
        stuff(frame.data[static_cast<std::size_t>(i)]);
    }
    stuff(crc >> (crc_bits - 8));
    stuff(crc << 1 | (~crc & 1U));  // the filling bit cannot end a run
    return header_bits + 8 * length + crc_bits + stuff_bits + trailer_bits + intermission_bits;
}

}  // namespace liftbench
