#include <algorithm>

#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>

namespace liftbench {

namespace {

/// Counts bits with their dynamic stuff bits. A stuff bit is counted when the next bit comes, since
/// none follows the last of the data.
class StuffedBits {
public:
    void add(std::uint32_t value, int width) {
        constexpr int longest_run = 5;
        while (width-- > 0) {
            if (run_ == longest_run) add_bit(!last_);
            add_bit((value >> width & 1U) != 0);
        }
    }

    int count() const { return count_; }

private:
    void add_bit(bool bit) {
        run_ = bit == last_ ? run_ + 1 : 1;
        last_ = bit;
        ++count_;
    }

    int count_ = 0;
    int run_ = 0;
    bool last_ = true;
};

}  // namespace

Duration FdBits::time(std::uint32_t bitrate, std::uint32_t data_bitrate) const {
    return bit_times(nominal, bitrate) + bit_times(data, std::max(bitrate, data_bitrate));
}

FdBits fd_bits(const BusFrame& frame) {
    const std::uint32_t id = frame.id.number();
    const std::size_t dlc = fd_dlc(frame.length);
    StuffedBits bits;
    bits.add(0, 1);  // start of frame
    if (frame.id.is_extended()) {
        bits.add(id >> 18, 11);
        bits.add(0b11, 2);  // SRR and IDE
        bits.add(id, 18);
        bits.add(0b010, 3);  // RRS, FDF and res
    } else {
        bits.add(id, 11);
        bits.add(0b0010, 4);  // RRS, IDE, FDF and res
    }
    bits.add(frame.switches_bitrate ? 1 : 0, 1);
    // The rate changes within BRS and within the CRC delimiter. Together those last one nominal bit
    // and one data bit.
    const int nominal = bits.count() + 2 + 7 + intermission_bits;  // with acknowledgement and end

    const int before_data_phase = bits.count();
    bits.add(frame.error_passive ? 1 : 0, 1);
    bits.add(static_cast<std::uint32_t>(dlc), 4);
    for (std::size_t i = 0; i < fd_lengths.at(dlc); ++i) bits.add(frame.data[i], 8);
    const int data = bits.count() - before_data_phase + fd_crc_field_bits(fd_lengths.at(dlc)) + 1;
    return frame.switches_bitrate ? FdBits{nominal, data} : FdBits{nominal + data, 0};
}

Duration frame_time(const BusFrame& frame, BitRates rates) {
    return frame.fd ? fd_bits(frame).time(rates.nominal, rates.data)
                    : bit_times(frame_bits(frame.classic()), rates.nominal);
}

}  // namespace liftbench
