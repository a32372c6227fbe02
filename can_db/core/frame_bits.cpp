#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench {
namespace {

/// Counts the stuffed part of a frame (ISO 11898-1), from start of frame to the end of the CRC.
class StuffedBits {
public:
    void append(std::uint32_t value, int width) {
        for (int i = width - 1; i >= 0; --i) append_bit((value >> i & 1U) != 0);
    }
    void append_crc() { append(crc_, 15); }
    int count() const { return count_; }

private:
    static constexpr std::uint32_t crc_polynomial = 0x4599;
    static constexpr int longest_run = 5;

    void append_bit(bool bit) {
        const bool feedback = bit != ((crc_ & 0x4000U) != 0);
        crc_ = (crc_ << 1 & 0x7FFFU) ^ (feedback ? crc_polynomial : 0);
        ++count_;
        run_ = bit == last_ ? run_ + 1 : 1;
        last_ = bit;
        if (run_ == longest_run) {
            ++count_;
            last_ = !bit;
            run_ = 1;
        }
    }

    std::uint32_t crc_ = 0;
    int count_ = 0;
    int run_ = 0;
    bool last_ = true;
};

/// CRC delimiter, acknowledge slot and delimiter, and end of frame.
constexpr int trailer_bits = 1 + 2 + 7;

}  // namespace

int frame_bits(const Frame& frame) {
    StuffedBits bits;
    bits.append(0, 1);
    const std::uint32_t key = frame.id.arbitration_key();
    if (frame.id.is_extended()) {
        bits.append(key, 32);
    } else {
        bits.append(key >> 20, 12);
    }
    bits.append(0, 2);  // IDE and r0, or r1 and r0
    bits.append(frame.length, 4);
    if (!frame.id.is_remote()) {
        for (std::size_t i = 0; i < frame.length; ++i) bits.append(frame.data[i], 8);
    }
    bits.append_crc();
    return bits.count() + trailer_bits + intermission_bits;
}

}  // namespace liftbench
