#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <liftbench/can_db/host/dbc/database.hpp>

namespace liftbench::dbc {

using Bytes = std::span<const std::uint8_t>;

enum class Presence : std::uint8_t {
    present,
    unselected,  ///< a multiplexer selects other signals, or is itself missing
    missing,     ///< the frame ends before the signal does
};

Presence presence(const Message& message, const Signal& signal, Bytes data);

// The functions below need a signal that is present.

/// The signal's bits as they are sent, or the lowest 64 of them.
std::uint64_t raw_bits(const Signal& signal, Bytes data);

/// The raw value of an integer signal, with its sign.
std::int64_t raw_value(const Signal& signal, Bytes data);

/// `count` bits, up to 64, from the signal's bit of weight 2^`low` upward.
std::uint64_t bits_of(const Signal& signal, Bytes data, std::size_t low, std::size_t count);

/// The raw value of a signal of any type and size, as a number.
double raw_number(const Signal& signal, Bytes data);

/// The value of a signal of any type and size, in its unit.
double physical_value(const Signal& signal, Bytes data);

/// Converts between a raw value and the signal's unit. A factor such as 0.1 has no exact double, so
/// these use its inverse: 408 gives 40.8.
double to_physical(const Signal& signal, std::int64_t raw);
double to_raw(const Signal& signal, double physical);

/// The label that the signal's value table gives its value, or null.
const std::string* label(const Signal& signal, Bytes data);

enum class Digits : std::uint8_t {
    json,  ///< enough digits to tell it from any other double; `null` if it is not finite
    plain,
};

/// Appends the physical value. It is exact if it is unscaled, or has up to 64 bits and a
/// `DecimalScale`. `digits` is for the others.
void append_value(std::string& text, const Signal& signal, Bytes data, Digits digits);

/// Appends the signals, such as `speed=0.25 m/s, direction=UP`, and says if the frame is short.
void append_signals(std::string& text, const Message& message, Bytes data);

}  // namespace liftbench::dbc
