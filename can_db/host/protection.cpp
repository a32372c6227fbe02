#include <algorithm>

#include <boost/crc.hpp>

#include <liftbench/can_db/host/dbc/encode.hpp>
#include <liftbench/can_db/host/protection.hpp>

namespace liftbench {
namespace {

using J1850Crc = boost::crc_optimal<8, 0x1D, 0xFF, 0xFF, false, false>;
using Profile1Crc = boost::crc_optimal<8, 0x1D, 0, 0, false, false>;
using Profile2Crc = boost::crc_optimal<8, 0x2F, 0xFF, 0xFF, false, false>;
using Profile5Crc = boost::crc_optimal<16, 0x1021, 0xFFFF, 0, false, false>;

/// The bytes that a checksum covers.
class CoveredBytes {
public:
    void add(std::uint32_t byte) { bytes_[size_++] = static_cast<std::uint8_t>(byte); }

    void add_id(FrameId id) {
        for (int shift = id.is_extended() ? 24 : 8; shift >= 0; shift -= 8)
            add(id.number() >> shift);
    }

    /// Adds the frame's bytes, except for those that the signal fills.
    void add_others(const BusFrame& frame, const dbc::Signal& signal) {
        const std::size_t first = (signal.first_bit + 7) / 8;
        const std::size_t end = (signal.first_bit + signal.bits) / 8;
        for (std::size_t i = 0; i < frame.length; ++i) {
            if (i < first || i >= end) add(frame.data[i]);
        }
    }

    std::span<const std::uint8_t> all() const { return std::span{bytes_}.first(size_); }

    template <typename Crc>
    std::uint64_t through(Crc crc) const {
        crc.process_bytes(bytes_.data(), size_);
        return crc.checksum();
    }

private:
    std::array<std::uint8_t, 4 + 2 + 64> bytes_{};
    std::size_t size_ = 0;
};

/// A CRC of any width is one of 64 bits whose polynomial and register keep to the top.
std::uint64_t custom_crc(const CoveredBytes& bytes, const Checksum::Crc& crc, std::size_t width) {
    const std::size_t spare = 64 - width;
    const std::uint64_t remainder = bytes.through(
        boost::crc_basic<64>{crc.poly << spare, crc.init << spare, 0, crc.reflect, crc.reflect});
    return (crc.reflect ? remainder : remainder >> spare) ^ crc.xor_out;
}

void add_profile_1_id(CoveredBytes& bytes, const Checksum& checksum, std::uint64_t count) {
    using enum Checksum::IdMode;
    const std::uint32_t id = checksum.data_ids.front();
    bytes.add(checksum.id_mode == alternating && count % 2 == 1 ? id >> 8 : id);
    if (checksum.id_mode == both) bytes.add(id >> 8);
    if (checksum.id_mode == nibble) bytes.add(0);
}

/// The checksum's own bits in `frame` must be zero.
std::uint64_t checksum_of(const Checksum& checksum, const dbc::Signal& signal,
                          const BusFrame& frame, std::uint64_t count) {
    using enum Checksum::Kind;
    CoveredBytes bytes;
    if (checksum.with_id) bytes.add_id(frame.id);
    if (checksum.is_profile_1()) add_profile_1_id(bytes, checksum, count);
    bytes.add_others(frame, signal);

    std::uint64_t result = 0;
    switch (checksum.kind) {
    case sum:
        for (const std::uint8_t byte : bytes.all()) result += byte;
        break;
    case exclusive_or:
        for (const std::uint8_t byte : bytes.all()) result ^= byte;
        break;
    case j1850: return bytes.through(J1850Crc{});
    case e2e_p1:
    case e2e_p11: return bytes.through(Profile1Crc{});
    case e2e_p2: bytes.add(checksum.data_ids[count % 16]); return bytes.through(Profile2Crc{});
    case e2e_p5:
        bytes.add(checksum.data_ids.front());
        bytes.add(checksum.data_ids.front() >> 8U);
        result = bytes.through(Profile5Crc{});
        // The profile stores its low byte first, whatever the signal's order.
        return signal.big_endian ? (result >> 8 | result << 8) : result;
    case crc: return custom_crc(bytes, checksum.crc, signal.bits);
    case function: return checksum.function(frame);
    }
    return result;
}

/// The signal at this place, or null if the frame lacks it.
const dbc::Signal* signal_in(const dbc::Message& message, std::size_t place,
                             const BusFrame& frame) {
    const dbc::Signal& signal = message.signals[place];
    return presence(message, signal, frame.bytes()) == dbc::Presence::present ? &signal : nullptr;
}

}  // namespace

std::optional<std::uint64_t> counter_in(const dbc::Message& message, const Protection& protection,
                                        const BusFrame& frame) {
    const dbc::Signal* signal =
        protection.counter ? signal_in(message, protection.counter->signal, frame) : nullptr;
    if (signal == nullptr) return std::nullopt;
    return dbc::raw_bits(*signal, frame.data);
}

bool put_counter(const dbc::Message& message, const Protection& protection, BusFrame& frame,
                 std::uint64_t value) {
    const dbc::Signal* signal =
        protection.counter ? signal_in(message, protection.counter->signal, frame) : nullptr;
    if (signal != nullptr)
        dbc::set_raw_value(*signal, frame.data, static_cast<std::int64_t>(value));
    return signal != nullptr;
}

bool is_sealed(const dbc::Message& message, const Protection& protection, const BusFrame& frame) {
    if (!protection.checksum) return true;
    BusFrame right = frame;
    seal(message, protection, right);
    return right.has_data_of(frame);
}

void seal(const dbc::Message& message, const Protection& protection, BusFrame& frame) {
    if (!protection.checksum) return;
    const Checksum& checksum = *protection.checksum;
    const dbc::Signal* signal = signal_in(message, checksum.signal, frame);
    if (signal == nullptr) return;
    if (checksum.id_mode == Checksum::IdMode::nibble && frame.length > 1) {
        frame.data[1] = static_cast<std::uint8_t>((frame.data[1] & 0x0FU) |
                                                  (checksum.data_ids.front() >> 4U & 0xF0U));
    }
    const std::uint64_t count =
        checksum.needs_counter() ? counter_in(message, protection, frame).value_or(0) : 0;
    dbc::set_raw_value(*signal, frame.data, 0);
    dbc::set_raw_value(*signal, frame.data,
                       static_cast<std::int64_t>(checksum_of(checksum, *signal, frame, count)));
}

}  // namespace liftbench
