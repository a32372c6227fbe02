#include "io_inputs.hpp"

#include <algorithm>
#include <bit>

#include "io_pins.hpp"

namespace liftbench::stm32 {

namespace io = board::io;

namespace {

/// A pull of 40 kΩ moves 100 pF past the threshold within this time.
constexpr std::uint32_t settling_us = 10;
constexpr std::uint8_t ticks_between_waves = 10;

std::uint64_t read_pins() {
    return std::uint64_t{gpio(2).idr.read()} << 32 | gpio(1).idr.read() << 16 | gpio(0).idr.read();
}

bool read_pin(unsigned pin) { return gpio(pin / 16).idr.has(bit(pin % 16)); }

}  // namespace

void IoInputs::start(unsigned pin, bool probes) {
    lines_[pin] = {.probes = probes};
    read_ |= std::uint64_t{1} << pin;
    if (probes) {
        lines_[pin].pulled_up = true;
        follows_pull(pin);
    }
    levels_ ^= static_cast<std::uint64_t>(level(pin) != read_pin(pin)) << pin;
    lines_[pin].floating = floats(pin);
    report_level(pin, cycles());
}

void IoInputs::pull(unsigned pin, bool up) {
    lines_[pin].pulled_up = up;
    chip::set_pin(pin, up ? io::Drive::pull_up : io::Drive::pull_down);
}

/// Pulls the pin the other way, and tells whether it has gone along.
bool IoInputs::follows_pull(unsigned pin) {
    pull(pin, !lines_[pin].pulled_up);
    for (const std::uint32_t began = cycles();
         cycles() - began < clock_hz_ / 1'000'000 * settling_us;) {
    }
    return read_pin(pin) == lines_[pin].pulled_up;
}

// The pin has its old level again afterwards, unless a real edge has come meanwhile.
bool IoInputs::floats(unsigned pin) {
    if (!lines_[pin].probes || level(pin) != lines_[pin].pulled_up) return false;
    const bool went = follows_pull(pin);
    return went && follows_pull(pin);
}

void IoInputs::poll() {
    std::uint64_t changes = (read_pins() ^ levels_) & read_;
    if (changes == 0) return;
    const std::uint32_t time = cycles();
    levels_ ^= changes;
    for (; changes != 0; changes &= changes - 1)
        take_edge(static_cast<unsigned>(std::countr_zero(changes)), time);
}

void IoInputs::take_edge(unsigned pin, std::uint32_t time) {
    Line& line = lines_[pin];
    if (line.floating && level(pin) == line.pulled_up) return;
    line.floating = !line.fast && floats(pin);
    line.quiet_ticks = 0;
    if (line.floating) {
        line.has_risen = false;
    } else if (level(pin)) {
        measure(line, time);
    } else {
        line.fell = time;
    }
    if (!line.fast) report_level(pin, time);
}

// A wave must be a little faster to count as fast than to stay so, or one of 1 kHz would flutter.
void IoInputs::measure(Line& line, std::uint32_t time) const {
    const std::uint32_t period = time - line.rose;
    const bool fast = line.has_risen && period < clock_hz_ / (line.fast ? 1010 : 1050);
    if (!fast || !line.fast) {
        line.periods = line.all_cycles = line.high_cycles = 0;
        line.ticks_to_report = 1;
    }
    line.fast = fast;
    ++line.periods;
    line.all_cycles += period;
    line.high_cycles += line.fell - line.rose;
    line.rose = time;
    line.has_risen = true;
}

void IoInputs::tick() {
    for (std::uint64_t left = read_; left != 0; left &= left - 1) {
        poll();
        tick(static_cast<unsigned>(std::countr_zero(left)));
    }
}

void IoInputs::tick(unsigned pin) {
    Line& line = lines_[pin];
    if (line.quiet_ticks < UINT8_MAX) ++line.quiet_ticks;
    const bool quiet = line.quiet_ticks >= 2;
    if (quiet) line.has_risen = false;
    if (line.floating && level(pin) == line.pulled_up) return pull(pin, !line.pulled_up);
    if (line.floating || (line.fast && quiet)) {
        line.floating = line.fast && floats(pin);
        line.fast = false;
        report_level(pin, cycles());
    } else if (line.fast && line.periods > 0 && --line.ticks_to_report == 0) {
        report_wave(pin);
    }
}

void IoInputs::report_level(unsigned pin, std::uint32_t time) {
    const io::Level steady = level(pin) ? io::Level::high : io::Level::low;
    report_({io::Kind::level, static_cast<std::uint8_t>(pin),
             static_cast<std::uint8_t>(lines_[pin].floating ? io::Level::floating : steady), time});
}

void IoInputs::report_wave(unsigned pin) {
    Line& line = lines_[pin];
    const std::uint32_t duty = line.high_cycles * 64 / (line.all_cycles / 64 + 1);
    io::Wave wave{};
    wave.period_ns = (line.all_cycles * 1000 / (clock_hz_ / 1'000'000) / line.periods) & 0xFFFFF;
    wave.duty = std::min(duty, io::Wave::whole_duty) & io::Wave::whole_duty;
    report_({io::Kind::wave, static_cast<std::uint8_t>(pin), 0, cycles(),
             std::bit_cast<std::uint32_t>(wave)});
    line.periods = line.all_cycles = line.high_cycles = 0;
    line.ticks_to_report = ticks_between_waves;
}

}  // namespace liftbench::stm32
