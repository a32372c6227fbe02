#include "emulator/peripherals/can_transceiver.hpp"

#include <cmath>

#include <fmt/format.h>

namespace liftbench::emulator {

bool CanTransceiver::fits(double bitrate, std::uint32_t of_bus) {
    constexpr double tolerance = 0.005;
    return std::abs(bitrate - of_bus) <= tolerance * of_bus;
}

void CanTransceiver::check_set_up(Pin receive, Pin transmit, double sample_point,
                                  const std::string& timing) {
    // The usual sample points are 75% to 87.5%.
    constexpr double earliest = 0.70, latest = 0.92;
    if (runs_on_internal_oscillator)
        chip_.note_state(name_ +
                         " runs on the internal oscillator, which on silicon can be too far off");
    if (bus_.receive.exists() && bus_.receive != receive) {
        chip_.note_state(fmt::format(
            "{} is on {} and {}, but this board's transceiver is on {}; if yours differs, give the "
            "node \"can_rx: {}\"",
            name_, receive.name(), transmit.name(), bus_.receive.name(), receive.name()));
    }
    if (sample_point >= earliest && sample_point <= latest) return;
    chip_.note_state(fmt::format(
        "{}'s sample point is at {:.1f}% of a bit ({}), which is poor on a real bus; choose its "
        "two segments for about 87.5%",
        name_, 100 * sample_point, timing));
}

bool CanTransceiver::cut_off(const std::string& why) {
    if (trouble_ != why) chip_.note_state(trouble_ = why);
    return false;
}

void CanTransceiver::hold_high(const Peripheral& controller, Pin transmit) {
    if (transmit != held_) pins_.put(std::exchange(held_, transmit), controller, std::nullopt);
    pins_.put(transmit, controller, PinOutput{true});
}

}  // namespace liftbench::emulator
