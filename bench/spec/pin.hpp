#pragma once

// The pins of a bench's nodes, as conditions, steps and `connect` name them.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <liftbench/bench/images/pin_name.hpp>
#include <liftbench/bench/images/pin_signals.hpp>
#include <liftbench/bench/spec/io_wiring.hpp>
#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// A node, as far as its pins go.
struct PinOwner {
    std::string name;
    bool reachable = false;
    board::Family family = board::Family::stm32f103;
    std::uint32_t package = 0;    ///< the chip's count of pins, or 0 if the chip is not known
    bool runs_own_image = false;  ///< and is emulated
    std::optional<IoWiring> io;

    bool has(Pin pin) const { return package == 0 || has_pin(family, package, pin); }
};

struct NodePin {
    std::size_t node = 0;
    Pin pin;

    static NodePin at(std::size_t place) {
        return {place / Pin::count, Pin::at(static_cast<unsigned>(place % Pin::count))};
    }
    std::size_t place() const { return node * Pin::count + pin.index(); }
};

/// The last two can only be driven.
enum class PinAspect : std::uint8_t { level, volts, duty, hz, open_drain, pull_up };

/// An aspect as a signal. The level's name is empty.
const dbc::Signal& pin_field(PinAspect aspect);
PinAspect aspect_of(const dbc::Signal& field);

/// The highest value that the bench can give an aspect. The lowest is 0.
double highest_value(PinAspect aspect);

/// A blurred level counts as its duty.
double value_of(const PinState& state, PinAspect aspect);

/// Reads a value such as `high`, `1.2V`, `20%` or `1kHz`. Throws InputError if no pin can have it.
double parse_pin_value(PinAspect aspect, std::string_view text, const Location& where);

struct NamedPin {
    NodePin pin;
    PinAspect aspect;
};

/// Reads a pin's name in any letter case.
std::optional<Pin> parse_pin(std::string_view text);

enum class PinUse : std::uint8_t { read, drive };

/// Reads `NODE.PIN` or `NODE.PIN.ASPECT`. Throws InputError, also if the bench cannot use it so.
NamedPin find_pin(std::span<const PinOwner> owners, std::string_view name, PinUse use,
                  const Location& where);

}  // namespace liftbench::bench
