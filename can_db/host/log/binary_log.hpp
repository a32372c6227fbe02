// What the readers and writers of binary logs share.

#pragma once

#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include <boost/endian/conversion.hpp>

#include <liftbench/can_db/host/log/log_input.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench {

/// The most that one block of a file may hold: a packet, or a BLF container before or after it is
/// inflated. Vector's tools write containers of 128 KiB.
inline constexpr std::size_t largest_block = std::size_t{16} << 20;

/// The number at a place in `bytes`, or 0 if they end before it does.
template <typename Number>
Number number_at(std::string_view bytes, std::size_t at, std::endian order = std::endian::little) {
    Number value = 0;
    if (at + sizeof value <= bytes.size()) std::memcpy(&value, bytes.data() + at, sizeof value);
    return order == std::endian::native ? value : boost::endian::endian_reverse(value);
}

/// Appends numbers, little-endian.
template <typename... Numbers>
void put(std::string& out, Numbers... values) {
    const auto put_one = [&](auto value) {
        boost::endian::native_to_little_inplace(value);
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    (put_one(values), ...);
}

// `start` is the first bytes of a file. The readers behave as `read_log` says.

bool is_blf(std::string_view start);
std::unique_ptr<FrameSource> read_blf(std::unique_ptr<LogInput> input, Warn warn);

/// Either pcap or pcapng.
bool is_pcap(std::string_view start);
std::unique_ptr<FrameSource> read_pcap(std::unique_ptr<LogInput> input, Warn warn);

}  // namespace liftbench
