#include "emulator/chip/pins.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

// Between these, an input keeps its level.
constexpr double highest_low_volts = 1.2;
constexpr double lowest_high_volts = 1.9;

constexpr double shortest_followed_period_ns = 1e9 / PinState::fastest_followed_hz;

double ns_between(Time from, Time to) { return static_cast<double>((to - from).count()); }
double rail(bool high) { return high ? Pins::supply_volts : 0; }

void add_once(std::vector<unsigned>& indices, unsigned index) {
    if (std::ranges::count(indices, index) == 0) indices.push_back(index);
}

}  // namespace

bool Wave::high_at(Time time) const {
    const double passed = ns_between(rises_at, time);
    return passed < (std::floor(passed / period_ns) + duty) * period_ns;
}

Time Wave::edge_after(Time time) const {
    const double periods = std::floor(ns_between(rises_at, time) / period_ns);
    const double edge = std::ceil((periods + (high_at(time) ? duty : 1)) * period_ns);
    return std::max(time + 1ns, rises_at + Duration{std::llround(edge)});
}

Wave Wave::inverted() const {
    return {rises_at + Duration{std::llround((duty - 1) * period_ns)}, period_ns, 1 - duty};
}

Pins::Pins(Chip& chip) : Peripheral{chip} { inputs_.fill(0xFFFF); }

void Pins::senses_change() {
    for (const unsigned index : timed_) resolve(index);
    changed();
}

void Pins::set_up(Pin pin, PinSetUp how) {
    if (std::exchange(lines_[pin.index()].set_up, how) != how) resolve(pin.index());
}

void Pins::put(Pin pin, const Peripheral& source, const std::optional<PinOutput>& output) {
    if (!pin.exists()) return;
    Line& line = lines_[pin.index()];
    if (output ? line.source == &source && line.alternate == output : line.source != &source)
        return;
    line.source = output ? &source : nullptr;
    line.alternate = output;
    resolve(pin.index());
}

// A new duty or frequency keeps the wave's phase, or a ramp would lose or add edges.
void Pins::drive(Pin pin, const PinDrive& how) {
    Line& line = lines_[pin.index()];
    if (!std::exchange(line.attached, true) && line.floating) line.high = false;
    const bool waves =
        how.kind == PinDrive::Kind::wave && how.hz > 0 && how.duty > 0 && how.duty < 1;
    Time rises_at = chip_.now();
    if (waves && line.outside_wave && line.outside.hz == how.hz) {
        rises_at = line.outside_wave->rises_at;
    } else if (waves && line.outside_wave) {
        const double periods =
            ns_between(line.outside_wave->rises_at, rises_at) / line.outside_wave->period_ns;
        rises_at -= Duration{std::llround((periods - std::floor(periods)) * 1e9 / how.hz)};
    }
    line.outside_wave =
        waves ? std::optional{Wave{rises_at, 1e9 / how.hz, how.duty}} : std::nullopt;
    line.outside =
        how.kind == PinDrive::Kind::wave && !waves ? PinDrive::level(how.duty >= 0.5) : how;
    resolve(pin.index());
}

void Pins::dip(Pin pin) {
    if (!is_digital_input(pin) || !high(pin)) return;
    set_input(pin, false);
    set_input(pin, true);
}

void Pins::watch(Pin pin) {
    Line& line = lines_[pin.index()];
    line.watched = true;
    line.reported.reset();
    add_once(timed_, pin.index());
    resolve(pin.index());
}

std::optional<PinOutput> Pins::own_output(const Line& line) {
    if (line.set_up.mode == PinSetUp::Mode::output) return PinOutput{line.set_up.latch};
    const bool is_voltage = line.alternate && line.alternate->volts;
    return line.set_up.mode == (is_voltage ? PinSetUp::Mode::analogue : PinSetUp::Mode::alternate)
               ? line.alternate
               : std::nullopt;
}

/// The voltage of the pin while the chip does not drive it. A resistor outside is stronger than one
/// inside.
std::optional<double> Pins::outside_volts(const Line& line, Time now) {
    if (line.outside_wave) return rail(line.outside_wave->high_at(now));
    if (line.outside.kind == PinDrive::Kind::voltage) return line.outside.volts;
    if (line.outside.kind != PinDrive::Kind::released)
        return rail(line.outside.kind == PinDrive::Kind::pull_up);
    if (line.set_up.pull == PinSetUp::Pull::none) return std::nullopt;
    return rail(line.set_up.pull == PinSetUp::Pull::up);
}

void Pins::resolve(unsigned index) {
    Line& line = lines_[index];
    const Time now = chip_.now();
    const std::optional<PinOutput> own = own_output(line);
    const bool own_high = own && (own->wave ? own->wave->high_at(now) : own->high);
    const bool drives = own && !(own_high && line.set_up.open_drain);
    const std::optional<double> outside = outside_volts(line, now);
    const std::optional<double> volts = drives ? own->volts.value_or(rail(own_high)) : outside;
    if (drives && outside && line.outside.kind >= PinDrive::Kind::voltage &&
        std::abs(*outside - volts.value_or(0)) > lowest_high_volts) {
        chip_.note_state(fmt::format("{} is an output, and works against what the bench drives",
                                     Pin::at(index).name()));
    }

    const bool had_wave = line.wave.has_value();
    line.wave = own && own->wave ? own->wave : (drives ? std::nullopt : line.outside_wave);
    // An open drain makes no wave unless something pulls the pin up.
    if (own && line.set_up.open_drain && !line.outside_wave &&
        outside.value_or(0) < lowest_high_volts)
        line.wave.reset();
    line.resolved_at = now;
    line.floating = !volts;
    line.volts = volts.value_or(0);
    line.high = volts ? *volts > (line.high ? highest_low_volts : lowest_high_volts)
                      : line.high || !line.attached;
    if (line.wave) add_once(timed_, index);
    if (line.wave || had_wave || line.watched) changed();
    if (line.watched) report(index);
    if (on_own_drive) tell_own_drive(index, own);
    set_input(Pin::at(index), line.high && line.set_up.mode != PinSetUp::Mode::analogue);
}

void Pins::tell_own_drive(unsigned index, const std::optional<PinOutput>& own) {
    Line& line = lines_[index];
    PinDrive drive;
    if (own && own->wave) {
        drive = PinDrive::wave(own->wave->duty, 1e9 / own->wave->period_ns);
    } else if (own && !(own->high && line.set_up.open_drain)) {
        drive = PinDrive::voltage(own->volts.value_or(rail(own->high)));
    } else if (line.set_up.pull != PinSetUp::Pull::none) {
        drive.kind = line.set_up.pull == PinSetUp::Pull::up ? PinDrive::Kind::pull_up
                                                            : PinDrive::Kind::pull_down;
    }
    if (std::exchange(line.own_drive, drive) != drive) on_own_drive(Pin::at(index), drive);
}

void Pins::set_input(Pin pin, bool high) {
    std::uint32_t& port = inputs_[pin.index() / Pin::per_port];
    if (has_bit(port, pin.number) == high) return;
    port ^= 1U << pin.number;
    for (Listener* listener : listeners_) listener->pin_changed(pin, high);
}

void Pins::report(unsigned index) {
    Line& line = lines_[index];
    const Time now = chip_.now();
    PinState state{now, line.high && !line.floating, line.floating, line.volts};
    if (line.wave || line.floating || line.meter.stale_at <= now) line.meter = {};
    if (line.wave) {
        if (line.wave->period_ns < shortest_followed_period_ns) state.high = line.wave->duty >= 0.5;
        state.floating = false;
        state.volts = line.wave->duty * supply_volts;
        state.duty = line.wave->duty;
        state.hz = 1e9 / line.wave->period_ns;
    } else {
        if (line.reported && line.reported->high != state.high) line.meter.edge(now, state.high);
        state.hz = line.meter.hz;
        state.duty = state.hz > 0 ? line.meter.duty : static_cast<double>(state.high);
    }
    if (line.reported) line.reported->time = now;
    if (std::exchange(line.reported, state) != state) changes_.push_back({Pin::at(index), state});
}

bool Pins::follows_edges(unsigned index) const {
    const Line& line = lines_[index];
    if (!line.wave) return false;
    return line.outside_wave ||
           (line.watched && line.wave->period_ns >= shortest_followed_period_ns) ||
           std::ranges::any_of(listeners_,
                               [&](const Listener* each) { return each->senses(Pin::at(index)); });
}

bool Pins::high(Pin pin) const { return pin.exists() && has_bit(levels(pin.port), pin.number); }

std::uint32_t Pins::levels(char port) const {
    std::uint32_t all = inputs_[Pin{port}.index() / Pin::per_port];
    for (const unsigned index : timed_) {
        const Pin pin = Pin::at(index);
        const std::optional<Wave>& wave = lines_[index].wave;
        if (pin.port != port || !wave || lines_[index].outside_wave) continue;
        all = (all & ~(1U << pin.number)) | as_bit(wave->high_at(chip_.now()), pin.number);
    }
    return all;
}

Time Pins::levels_same_until(char port) const {
    Time until = never;
    for (const unsigned index : timed_) {
        const std::optional<Wave>& wave = lines_[index].wave;
        if (wave && Pin::at(index).port == port)
            until = std::min(until, wave->edge_after(chip_.now()));
    }
    return until;
}

double Pins::volts(Pin pin) const {
    if (!pin.exists()) return 0;
    const Line& line = lines_[pin.index()];
    return line.wave ? rail(line.wave->high_at(chip_.now())) : line.volts;
}

Time Pins::next_event() const {
    Time next = never;
    for (const unsigned index : timed_) {
        const Line& line = lines_[index];
        next = std::min(next, line.meter.stale_at);
        if (line.wave && follows_edges(index))
            next = std::min(next, line.wave->edge_after(line.resolved_at));
    }
    return next;
}

// A listener may add to `timed_`.
void Pins::advance() {
    for (const unsigned index : std::vector{timed_}) {
        if (lines_[index].meter.stale_at <= chip_.now() || follows_edges(index)) resolve(index);
    }
}

}  // namespace liftbench::emulator
