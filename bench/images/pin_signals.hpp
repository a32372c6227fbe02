#pragma once

// What passes between the bench and a pin of a node.

#include <cmath>
#include <cstdint>
#include <utility>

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

    /// A pin that only the outside drives or pulls.
    static PinState under(const PinDrive& drive, Time time) {
        using enum PinDrive::Kind;
        constexpr double supply = PinDrive::level(true).volts;
        if (drive.kind == released) return {time, false, true};
        if (drive.kind == wave)
            return {time, drive.duty >= 0.5, false, drive.duty * supply, drive.duty, drive.hz};
        const double volts =
            drive.kind == voltage ? drive.volts : (drive.kind == pull_up ? supply : 0);
        return {time, volts > supply / 2, false, volts, volts > supply / 2 ? 1.0 : 0.0};
    }

    bool operator==(const PinState&) const = default;
};

/// Finds duty and frequency from single edges, once two periods in a row are alike.
struct EdgeMeter {
    Time rose = never;
    Time fell = never;
    Time stale_at = never;  ///< when the next rising edge is a quarter period late
    double duty = 0;
    double hz = 0;
    double last_period_ns = 0;

    void edge(Time now, bool high) {
        if (!high) {
            fell = now;
            return;
        }
        if (rose < fell && fell < now) {
            const auto period = static_cast<double>((now - rose).count());
            const bool repeats =
                std::abs(period - std::exchange(last_period_ns, period)) <= period / 4;
            hz = repeats ? 1e9 / period : 0;
            duty = static_cast<double>((fell - rose).count()) / period;
            stale_at = repeats ? now + (now - rose) * 5 / 4 : never;
        }
        rose = now;
    }
};

}  // namespace liftbench::bench
