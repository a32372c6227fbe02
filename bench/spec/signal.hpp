#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/spec/pin.hpp>
#include <liftbench/can_db/host/message_set.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/plant/sim/polynomial.hpp>

namespace liftbench::bench {

/// One number that a condition can read. It points into a run's messages or its plant's signals.
struct Signal {
    enum class Source : std::uint8_t {
        message,  ///< a field of a network message or of a wire
        age,      ///< the time since a network message was last delivered
        count,    ///< how often it has been delivered since the scenario's clock started
        plant,
        pin,
    };

    /// Values are compared to this step of their unit, so that rounding errors decide nothing.
    static constexpr double resolution = 1e-6;

    Source source = Source::plant;
    const MessageInfo* message = nullptr;  ///< null for a signal of the plant, or a pin
    const dbc::Signal* field = nullptr;
    std::size_t place = 0;  ///< the index among the plant's signals, or that of a `NodePin`
    std::string_view bus =
        MessageSet::lone_bus;  ///< the name of the message's bus, or the pin's node

    static Signal of_plant(std::span<const dbc::Signal> signals, std::size_t place) {
        return {.field = &signals[place], .place = place};
    }

    BusId id() const { return message == nullptr ? BusId{} : message->bus_id(); }

    /// The field's value in a frame of its message. It is exact for any integer of up to 64 bits.
    long double value_in(const BusFrame& frame) const;

    /// The signal's name, such as `wire.Drive.speed`.
    std::string name() const;

    /// A value in the field's unit, as a condition would spell it.
    std::string format(long double value) const;

    bool operator==(const Signal&) const = default;
};

/// The signals that a run has. All parts must outlive whatever is found in them.
struct SignalScope {
    const MessageSet& messages;
    std::span<const dbc::Signal> of_plant;
    std::span<const PinOwner> pin_owners{};
};

/// Reads a value for a signal or a parameter of a user's plant. Throws InputError.
double parse_plant_value(const dbc::Signal& field, std::string_view text, const Location& where);

/// Whether the word begins with `bus.`, `wire.`, `plant.`, `pin.`, a bus's name, `age(` or
/// `count(`.
bool names_a_signal(std::string_view word, const SignalScope& scope);

/// The signal of that name, or several for a pattern. Throws InputError.
std::vector<Signal> find_signals(std::string_view name, const SignalScope& scope,
                                 const Location& where);

/// Like `find_signals`, and also finds what a pin has only for driving it.
std::vector<Signal> find_driven_signals(std::string_view name, const SignalScope& scope,
                                        const Location& where);

/// The next time at which `segment` is just below `level`, at it, or just above.
Time next_passing(const sim::Segment& segment, double level, Time now);

}  // namespace liftbench::bench
