#include "io_outputs.hpp"

#include <algorithm>

#include "io_pins.hpp"

namespace liftbench::stm32 {

using board::io::Drive;
using board::io::wave_pins;

namespace {

Timer* timer_of(unsigned pin) {
    const auto* const found = std::ranges::find(wave_pins, pin);
    if (found == wave_pins.end()) return nullptr;
    return &timer(static_cast<std::size_t>(found - wave_pins.begin()));
}

}  // namespace

bool IoOutputs::drive(const board::io::Message& request) const {
    const auto how = static_cast<Drive>(request.detail);
    if (how > Drive::wave || (how == Drive::wave && !give_wave(request)) ||
        (how == Drive::voltage && !chip::set_voltage(request.pin, request.a)))
        return false;
    chip::set_pin(request.pin, how);
    if (Timer* const unused = how != Drive::wave ? timer_of(request.pin) : nullptr)
        unused->cr1.write(0);
    return true;
}

// A wave that runs ends its period before it takes the new values, so that no edge is lost.
bool IoOutputs::give_wave(const board::io::Message& request) const {
    constexpr std::uint64_t counter_range = 0x10000;
    Timer* const source = timer_of(request.pin);
    if (source == nullptr || request.a == 0) return false;
    const std::uint64_t period = (std::uint64_t{clock_hz_} * 1000 + request.a / 2) / request.a;
    const std::uint64_t prescaler = period / counter_range + 1;
    if (prescaler > counter_range) return false;
    const std::uint64_t steps = (period + prescaler / 2) / prescaler;
    const bool runs = source->cr1.has(Timer::cen);
    source->cr1.set(Timer::udis);
    source->ccmr1.write(Timer::oc1m_pwm1 | Timer::oc1pe);
    source->psc.write(static_cast<std::uint32_t>(prescaler - 1));
    source->arr.write(static_cast<std::uint32_t>(steps - 1));
    source->ccr[0].write(static_cast<std::uint32_t>(
        std::min((steps * request.b + 500'000) / 1'000'000, counter_range - 1)));
    source->cr1.clear(Timer::udis);
    if (runs) return true;
    source->egr.write(Timer::ug);
    source->ccer.write(Timer::cc1e);
    if (source == &timer(0)) source->bdtr.write(Timer::moe);
    source->cr1.write(Timer::cen | Timer::arpe);
    return true;
}

}  // namespace liftbench::stm32
