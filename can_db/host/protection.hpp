#pragma once

// Counters and checksums, by which a receiver tells that a frame is fresh and whole.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/host/dbc/database.hpp>

namespace liftbench {

struct Counter {
    std::size_t signal = 0;  ///< its place in the message
    std::uint64_t max = 0;   ///< 0 follows this value

    std::uint64_t after(std::uint64_t value) const { return value >= max ? 0 : value + 1; }

    /// How many values are left out if `later` follows `earlier`.
    std::uint64_t values_between(std::uint64_t earlier, std::uint64_t later) const {
        const std::uint64_t due = after(earlier);
        return later >= due ? later - due : max - due + 1 + later;
    }
};

struct Checksum {
    enum class Kind : std::uint8_t {
        sum,
        exclusive_or,
        j1850,
        e2e_p1,
        e2e_p2,
        e2e_p5,
        e2e_p11,
        crc,
        function,
    };

    /// How profiles 1 and 11 take the data ID in.
    enum class IdMode : std::uint8_t { both, low, alternating, nibble };

    struct Crc {
        std::uint64_t poly = 0;
        std::uint64_t init = 0;
        std::uint64_t xor_out = 0;
        bool reflect = false;
    };

    /// Gets a frame in which the checksum's own bits are zero.
    using Function = std::function<std::uint64_t(const BusFrame&)>;

    Kind kind = Kind::sum;
    std::size_t signal = 0;                      ///< its place in the message
    bool with_id = false;                        ///< the ID's bytes come first, the highest first
    std::optional<std::size_t> nibble_signal{};  ///< one that stands where `IdMode::nibble` writes
    std::vector<std::uint16_t> data_ids;         ///< sixteen for profile 2, and one for the others
    IdMode id_mode = IdMode::both;
    Crc crc;  ///< as wide as the signal
    Function function;

    /// Profile 11 has the checksum of profile 1.
    bool is_profile_1() const { return kind == Kind::e2e_p1 || kind == Kind::e2e_p11; }
    bool needs_counter() const { return kind == Kind::e2e_p2 || id_mode == IdMode::alternating; }
};

struct Protection {
    std::optional<Counter> counter;
    std::optional<Checksum> checksum;

    explicit operator bool() const { return counter || checksum; }

    /// Whether the signal at this place is the counter, the checksum or a part of its data ID.
    bool owns(std::size_t signal) const {
        return (counter && counter->signal == signal) ||
               (checksum && (checksum->signal == signal || checksum->nibble_signal == signal));
    }
};

/// The frame's counter. Nothing if the message has none, or this frame lacks it.
std::optional<std::uint64_t> counter_in(const dbc::Message& message, const Protection& protection,
                                        const BusFrame& frame);

/// Writes the counter. False if the message has none, or this frame lacks it.
bool put_counter(const dbc::Message& message, const Protection& protection, BusFrame& frame,
                 std::uint64_t value);

/// Whether the frame's checksum is right, or it has none.
bool is_sealed(const dbc::Message& message, const Protection& protection, const BusFrame& frame);

/// Writes the checksum for the frame's other bytes, unless the frame lacks it. In the mode `nibble`
/// that includes the data ID's high nibble.
void seal(const dbc::Message& message, const Protection& protection, BusFrame& frame);

}  // namespace liftbench
