#pragma once

// What passes between the bench and a pin of an emulated chip.

#include <cstdint>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

/// What the outside does to a pin. A switch to ground, or an open drain, is `level(false)` while it
/// conducts, and otherwise `released`.
struct PinDrive {
    enum class Kind : std::uint8_t { released, pull_up, pull_down, voltage, wave };

    static constexpr double slowest_hz = 1e-3;

    Kind kind = Kind::released;
    double volts = 0;
    double duty = 0;  ///< from 0 to 1
    double hz = 0;    ///< a wave has an event for each edge, and begins with a rising one

    static constexpr PinDrive voltage(double volts) { return {Kind::voltage, volts}; }
    static constexpr PinDrive level(bool high) { return voltage(high ? 3.3 : 0); }
    static constexpr PinDrive wave(double duty, double hz) { return {Kind::wave, 0, duty, hz}; }

    bool operator==(const PinDrive&) const = default;
};

/// A pin as an instrument would see it, from `time` on. A steady pin has 0 Hz, and its level as its
/// duty. A timer's wave above 1 kHz is not followed edge by edge: it counts as high from a duty of
/// one half. The voltage of any wave is its mean.
struct PinState {
    static constexpr double fastest_followed_hz = 1000;

    Time time{0};
    bool high = false;
    bool floating = false;  ///< nothing drives or pulls the pin, and it counts as low
    double volts = 0;
    double duty = 0;
    double hz = 0;

    /// Whether the pin changes too fast for `high` to follow it.
    bool is_blurred() const { return hz > fastest_followed_hz * (1 + 1e-9); }

    bool operator==(const PinState&) const = default;
};

}  // namespace liftbench::bench
