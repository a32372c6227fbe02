#include <algorithm>
#include <cmath>
#include <utility>

#include "emulator/peripherals/timer.hpp"
#include "emulator/peripherals/timer_registers.hpp"

namespace liftbench::emulator {
namespace {

/// A wave's edges are rounded to nanoseconds. This much early, each is surely past at its tick.
constexpr Duration edge_lead = 2ns;

PinOutput with_polarity(PinOutput output, bool inverted) {
    if (!inverted) return output;
    return {!output.high, output.wave ? std::optional{output.wave->inverted()} : std::nullopt};
}

}  // namespace

/// The channel's byte of CCMR1 or CCMR2.
std::uint32_t Timer::channel_mode(unsigned channel) const {
    return reg(channel < 2 ? tim::ccmr1 : tim::ccmr2) >> channel % 2 * 8 & 0xFF;
}

unsigned Timer::output_mode(unsigned channel) const { return channel_mode(channel) >> 4 & 7; }

bool Timer::output_enabled(unsigned channel) const {
    return !captures(channel) &&
           (reg(tim::ccer) >> 4 * channel & (1U << tim::cce | 1U << tim::ccne)) != 0;
}

std::array<Timer::MasterOutput, 2> Timer::master_outputs() const {
    return {{{timer_output(description_.number), reg(tim::cr2) >> 4 & 7},
             {timer_second_output(description_.number), reg(tim::cr2) >> 20 & 7}}};
}

bool Timer::master_wanted() const {
    return std::ranges::any_of(master_outputs(),
                               [this](MasterOutput each) { return triggers_.wanted(each.line); });
}

/// The TRGO that this timer has chosen as its trigger, if it has chosen one.
TriggerLine Timer::master_line() const {
    const unsigned choice = tim::trigger_choice(reg(tim::smcr));
    if (choice >= tim::ti1_edges && choice <= tim::etr) return no_trigger;
    const unsigned input = choice > tim::etr ? choice - 4 : choice;
    return input < description_.masters.size() ? timer_output(description_.masters.at(input))
                                               : no_trigger;
}

bool Timer::drives_master_output(unsigned channel) const {
    return std::ranges::any_of(master_outputs(), [&](MasterOutput each) {
        return (each.mode == tim::on_oc1ref + channel ||
                (each.mode == tim::on_compare && channel == 0)) &&
               triggers_.wanted(each.line);
    });
}

/// Whether the pins can follow the channel by themselves, with no event for each edge. They cannot
/// if the counter is restarted again and again before its period is over.
bool Timer::makes_wave(unsigned channel) const {
    return output_mode(channel) >= tim::pwm1 && counts_clock() && clock().hz() != 0 &&
           tim::slave_mode(reg(tim::smcr)) != tim::gated_mode &&
           !has_bit(reg(tim::cr1), tim::opm) && reg(tim::cnt) <= state_.top && state_.restarts < 2;
}

void Timer::follow_counter(unsigned channel) {
    Channel& its = state_.channels[channel];
    const unsigned mode = output_mode(channel);
    const bool early = counts_down() ? reg(tim::cnt) <= its.compare : reg(tim::cnt) < its.compare;
    if (mode >= tim::pwm1) {
        its.reference = early == (mode == tim::pwm1);
    } else if (mode >= tim::forced_low) {
        its.reference = mode == tim::forced_high;
    }
}

// In PWM mode 1 the reference rises at the start of an upward count, and on a downward one where
// the counter meets the compare value.
PinOutput Timer::reference_of(unsigned channel) const {
    const Channel& its = state_.channels[channel];
    if (!makes_wave(channel)) return {its.reference};
    const Ticks top = state_.top;
    const Ticks count = reg(tim::cnt);
    const Ticks period = centred() ? 2 * top : top + 1;
    const Ticks high = centred() ? 2 * Ticks{its.compare} : its.compare + Ticks{counts_down()};
    const bool inverted = output_mode(channel) == tim::pwm2;
    if (high == 0 || high >= period) return {(high != 0) != inverted};
    const Ticks since_rise = counts_down() ? (its.compare - count + period) % period
                                           : count + (centred() ? its.compare : 0);
    const Ticks step_ticks = state_.prescaler + Ticks{1};
    const double tick_ns = 1e9 / clock().hz();
    const Duration ago{
        std::llround(static_cast<double>(since_rise * step_ticks + state_.prescaled) * tick_ns)};
    const Wave wave{clock().time_of(counted_until_) - ago - edge_lead,
                    static_cast<double>(period * step_ticks) * tick_ns,
                    static_cast<double>(high) / static_cast<double>(period)};
    return with_polarity({false, wave}, inverted);
}

void Timer::put(unsigned function, const std::optional<PinOutput>& output) {
    const Pin now_driven = output ? pin(function) : Pin{};
    if (const Pin before = std::exchange(driven_.at(function), now_driven); before != now_driven)
        pins_.put(before, *this, std::nullopt);
    pins_.put(now_driven, *this, output);
}

void Timer::put_channel(unsigned channel) {
    const std::uint32_t enables = captures(channel) ? 0 : reg(tim::ccer) >> 4 * channel;
    const bool off = advanced() && !has_bit(reg(tim::bdtr), tim::moe);
    for (const bool complement : {false, true}) {
        if (complement && (!advanced() || channel == channel_count - 1)) break;
        std::optional<PinOutput> output;
        if (!has_bit(enables, complement ? tim::ccne : tim::cce)) {
            output = std::nullopt;
        } else if (!off) {
            const bool opposite = complement && has_bit(enables, tim::cce);
            output = with_polarity(reference_of(channel),
                                   opposite != has_bit(enables, complement ? tim::ccnp : tim::ccp));
        } else if (has_bit(reg(tim::bdtr), tim::ossi)) {
            output = {has_bit(reg(tim::cr2), tim::ois1 + 2 * channel + as_bit(complement, 0))};
        }
        put(complement ? tim::ch1n_pin + channel : channel, output);
    }
}

/// Brings the pins and TRGO up to date.
void Timer::publish() {
    const bool stale = std::exchange(state_.waves_stale, false);
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        if (!captures(channel)) follow_counter(channel);
        if (stale || (output_enabled(channel) && !makes_wave(channel))) put_channel(channel);
    }
    for (const auto [line, mode] : master_outputs()) {
        triggers_.set(line, mode >= tim::on_oc1ref
                                ? state_.channels.at(mode - tim::on_oc1ref).reference
                                : mode == tim::on_enable && gate_open());
    }
    changed();
}

void Timer::send_master_pulse(unsigned mode) {
    for (const MasterOutput output : master_outputs()) {
        if (output.mode == mode) triggers_.pulse(output.line);
    }
}

void Timer::rewired() {
    catch_up();
    for (unsigned channel = 0; channel < channel_count; ++channel)
        state_.channels[channel].input = input_level(channel);
    state_.trigger = trigger_level();
    state_.waves_stale = true;
    publish();
}

bool Timer::input_level(unsigned channel) const {
    const auto high = [this](unsigned function) { return pins_.high(pin(function)); };
    return channel == 0 && has_bit(reg(tim::cr2), tim::ti1s) ? (high(0) != high(1)) != high(2)
                                                             : high(channel);
}

/// TIxFPx: the channel's input, after its polarity.
bool Timer::filtered(unsigned channel) const {
    return state_.channels[channel].input != has_bit(reg(tim::ccer), 4 * channel + tim::ccp);
}

// The timer's own outputs come back here too, and are no news to it.
void Timer::pin_changed(Pin changed_pin, bool high) {
    if (clock().hz() == 0) return;
    unsigned function = 0;
    while (function < tim::ch1n_pin && pin(function) != changed_pin) ++function;
    if (function == tim::ch1n_pin || std::ranges::count(driven_, changed_pin) > 0) return;
    catch_up();
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        const bool level = input_level(channel);
        if (std::exchange(state_.channels[channel].input, level) != level) input_changed(channel);
    }
    if (pin(tim::etr_pin) == changed_pin) external_changed(high);
    set_trigger(trigger_level());
    check_break();
    publish();
}

// Timers may be each other's masters, and so come back here.
void Timer::trigger_changed(unsigned /*input*/, bool high) {
    if (clock().hz() == 0 || in_trigger_) return;
    in_trigger_ = true;
    catch_up();
    set_trigger(high);
    publish();
    in_trigger_ = false;
}

// CCxS is 1 for a channel's own input, 2 for its neighbour's, and 3 for the trigger.
void Timer::input_changed(unsigned channel) {
    for (const unsigned each : {channel, channel ^ 1}) {
        const bool falling = has_bit(reg(tim::ccer), 4 * each + tim::ccp);
        const bool both = is_newer() && falling && has_bit(reg(tim::ccer), 4 * each + tim::ccnp);
        if ((channel_mode(each) & 3) == (each == channel ? 1U : 2U) &&
            (both || state_.channels[channel].input != falling))
            capture_edge(each);
    }
    if (channel < 2) count_encoder(channel);
    if (channel != 0 || tim::trigger_choice(reg(tim::smcr)) != tim::ti1_edges) return;
    set_trigger(true);
    set_trigger(false);
}

void Timer::count_encoder(unsigned channel) {
    const unsigned mode = tim::slave_mode(reg(tim::smcr));
    if (!tim::is_encoder(mode)) return;
    const bool down = (filtered(0) == filtered(1)) == (channel == 0);
    reg(tim::cr1) = (reg(tim::cr1) & ~(1U << tim::dir)) | as_bit(down, tim::dir);
    if (has_bit(mode, channel)) count_once();
}

void Timer::capture_edge(unsigned channel) {
    unsigned& edges = state_.channels[channel].edges;
    if (!has_bit(reg(tim::ccer), 4 * channel + tim::cce)) {
        edges = 0;
    } else if (++edges >= 1U << (channel_mode(channel) >> 2 & 3)) {
        edges = 0;
        capture(channel);
    }
}

void Timer::capture(unsigned channel) {
    reg(tim::ccr(channel)) = reg(tim::cnt);
    if (has_bit(reg(tim::sr), tim::cc1if + channel)) reg(tim::sr) |= 1U << (tim::cc1of + channel);
    set_flag(tim::cc1if + channel);
    triggers_.pulse(timer_channel(description_.number, channel + 1));
    if (channel == 0) send_master_pulse(tim::on_compare);
}

void Timer::external_changed(bool high) {
    if (high == has_bit(reg(tim::smcr), tim::etp)) return;
    state_.external_edges = (state_.external_edges + 1) % (1U << (reg(tim::smcr) >> 12 & 3));
    if (state_.external_edges == 0 && has_bit(reg(tim::smcr), tim::ece)) count_once();
}

bool Timer::trigger_level() const {
    switch (tim::trigger_choice(reg(tim::smcr))) {
    case tim::ti1_edges: return false;
    case tim::ti1: return filtered(0);
    case tim::ti2: return filtered(1);
    case tim::etr:
        return pins_.high(pin(tim::etr_pin)) != has_bit(reg(tim::smcr), tim::etp) &&
               state_.external_edges == 0;
    default: return triggers_.level(master_line());
    }
}

void Timer::set_trigger(bool high) {
    const unsigned mode = tim::slave_mode(reg(tim::smcr));
    if (std::exchange(state_.trigger, high) == high || mode < tim::reset_mode) return;
    if (high || mode == tim::gated_mode) set_flag(tim::tif);
    if (!high) return;
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        if ((channel_mode(channel) & 3) == 3) capture_edge(channel);
    }
    if (mode == tim::reset_mode) restart();
    if (mode == tim::external_clock) count_once();
    if (mode != tim::trigger_mode || has_bit(reg(tim::cr1), tim::cen)) return;
    reg(tim::cr1) |= 1U << tim::cen;
    state_.waves_stale = true;
}

void Timer::check_break() {
    if (has_bit(reg(tim::bdtr), tim::bke) && (!is_newer() || has_bit(reg(tim::af1), tim::bkine)) &&
        pins_.high(pin(tim::break_pin)) == has_bit(reg(tim::bdtr), tim::bkp))
        take_break();
}

void Timer::take_break() {
    reg(tim::bdtr) &= ~(1U << tim::moe);
    reg(tim::sr) |= 1U << tim::bif;
    state_.waves_stale = true;
}

}  // namespace liftbench::emulator
