#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/spec/io_wiring.hpp>
#include <liftbench/firmware/board/io_protocol.hpp>

namespace liftbench::bench {
namespace {

std::string names_of_pins(std::span<const std::uint8_t> indices) {
    std::string text;
    for (const std::uint8_t& index : indices) {
        if (!text.empty()) text += &index == &indices.back() ? " or " : ", ";
        text += Pin::at(index).name();
    }
    return text;
}

}  // namespace

std::optional<std::string> IoWiring::why_unreachable(Pin of_node) const {
    const Pin own = pin_for(of_node);
    const auto because = [&](std::string_view why) {
        return fmt::format("{} of the I/O board {}", own.name(), why);
    };
    if (const std::string_view why = why_reserved(model, own); !why.empty()) return because(why);
    if (own == reset) return because("holds the reset line");
    if (own == power) return because("switches the power");
    for (const auto& [other, its] : pins) {
        if (its == own && other != of_node.index())
            return because("goes to the node's " + Pin::at(other).name());
    }
    return std::nullopt;
}

bool IoWiring::gives_wave(Pin of_node) const {
    return std::ranges::count(board::io::wave_pins, pin_for(of_node).index()) > 0;
}

bool IoWiring::gives_voltage(Pin of_node) const {
    return family_of(model) == board::Family::stm32g474 &&
           std::ranges::count(board::io::voltage_pins, pin_for(of_node).index()) > 0;
}

std::string IoWiring::wave_pins() { return names_of_pins(board::io::wave_pins); }

std::string IoWiring::voltage_pins() const {
    return names_of_pins(board::io::voltage_pins) +
           (family_of(model) == board::Family::stm32g474 ? "" : " of a nucleo-g474re");
}

}  // namespace liftbench::bench
