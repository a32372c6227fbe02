#pragma once

// Writing signals into frames. Signals have at most 512 bits here, which is a whole FD frame.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/dbc/decode.hpp>

namespace liftbench::dbc {

/// A signal's bits as they are sent, the lowest word first. Bits past its size are zero.
using Raw = std::array<std::uint64_t, 8>;

/// A value for one signal of a message.
struct Assignment {
    std::size_t signal = 0;  ///< its place in the message
    Raw raw{};
};

// These need a signal that fits `data`.

/// Writes the lowest bits of `raw` in the signal's place.
void set_raw_value(const Signal& signal, std::span<std::uint8_t> data, std::int64_t raw);
void write_raw(const Signal& signal, std::span<std::uint8_t> data, const Raw& raw);
Raw read_raw(const Signal& signal, Bytes data);

/// The lowest bits of an integer, as many as the signal has.
Raw raw_of_integer(const Signal& signal, std::int64_t raw);

/// The raw value that is nearest to a physical one. Nothing if the signal's bits cannot hold it.
std::optional<Raw> raw_of_physical(const Signal& signal, double physical);

/// The bits for the raw value that is nearest to `number` among those that the signal can hold. The
/// signal has up to 64 bits, and `number` is not NaN.
std::uint64_t nearest_bits(const Signal& signal, double number);

/// A whole raw value, exactly, from its sign and its decimal or `0x` digits. Nothing if the text is
/// no such number, or the signal's bits cannot hold it. The signal must not be a float.
std::optional<Raw> raw_of_digits(const Signal& signal, std::string_view text);

/// The raw value for a key of the signal's value table. Nothing if no value can have that label.
std::optional<Raw> raw_of_label(const Signal& signal, std::int64_t key);

double physical_of(const Signal& signal, const Raw& raw);

/// The value on a straight line from a physical value to a raw one, which it reaches after
/// `length`.
Raw on_ramp(const Signal& signal, double from, const Raw& to, Duration elapsed, Duration length);

/// The least and the greatest physical value that the signal's bits can hold.
Signal::Limits span_of(const Signal& signal);

/// The part of that span which is within the signal's limits, or all of it if none is.
Signal::Limits range_of(const Signal& signal);

/// The signal's start value. If the file gives none, that is a raw 0, or else the nearest limit.
Raw start_value(const Signal& signal);
Raw inactive_value(const Signal& signal);

/// Whether the value is within the signal's limits, has a label, or is its start value.
bool is_allowed(const Signal& signal, const Raw& raw);

/// The bytes of a message for each of its pages, with the start values and then these assignments
/// in order. Each signal that can be sent is on some page, and a message without multiplexers has
/// one page. An assignment to a multiplexer leaves only the pages that agree with it.
using Page = std::array<std::uint8_t, 64>;
std::vector<Page> pages_of(const Message& message, std::span<const Assignment> assignments);

}  // namespace liftbench::dbc
