// A point is a step of the counter at which something happens: it wraps round, or it meets a
// channel's compare value.

#include <algorithm>
#include <utility>

#include "emulator/peripherals/timer.hpp"
#include "emulator/peripherals/timer_registers.hpp"

namespace liftbench::emulator {
namespace {

constexpr unsigned all_channels = 0xF;

}  // namespace

bool Timer::centred() const {
    return (reg(tim::cr1) & 0x60) != 0 && !tim::is_encoder(tim::slave_mode(reg(tim::smcr)));
}

bool Timer::counts_down() const { return has_bit(reg(tim::cr1), tim::dir); }

bool Timer::gate_open() const {
    return has_bit(reg(tim::cr1), tim::cen) &&
           (tim::slave_mode(reg(tim::smcr)) != tim::gated_mode || state_.trigger);
}

bool Timer::counts_clock() const {
    const unsigned mode = tim::slave_mode(reg(tim::smcr));
    return gate_open() && state_.top != 0 && !tim::is_encoder(mode) &&
           mode != tim::external_clock && !has_bit(reg(tim::smcr), tim::ece);
}

Ticks Timer::steps_to_next_point(unsigned channels) const {
    const Ticks count = reg(tim::cnt);
    const Ticks top = state_.top;
    Ticks steps = 0;
    if (centred()) {
        steps = std::max<Ticks>(counts_down() ? count : top - count, 1);
    } else {
        steps = counts_down() ? count + 1 : (count > top ? counter_range_ : top + 1) - count;
    }
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        const Ticks ahead = (state_.channels[channel].compare - count) * (counts_down() ? -1 : 1);
        if (has_bit(channels, channel) && ahead > 0 && !captures(channel))
            steps = std::min(steps, ahead);
    }
    return steps;
}

Time Timer::time_after_steps(Ticks steps) const {
    if (!counts_clock()) return never;
    return clock().time_of(counted_until_ + steps * (state_.prescaler + 1) - state_.prescaled);
}

Time Timer::next_event() const {
    if (!counts_clock()) return never;
    const std::uint32_t enabled = reg(tim::dier) | reg(tim::dier) >> 8;
    unsigned channels = enabled >> tim::cc1if & all_channels;
    bool wraps = has_bit(enabled, tim::uif) || has_bit(reg(tim::cr1), tim::opm) ||
                 master_wanted() || state_.restarts >= 2 || (reg(tim::bdtr) >> tim::aoe & 3) == 1;
    const bool reloads = state_.prescaler != reg(tim::psc) || state_.top != reg(tim::arr);
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        if (captures(channel)) continue;
        const bool shows = output_enabled(channel);
        channels |= as_bit((shows && !makes_wave(channel)) || drives_master_output(channel) ||
                               triggers_.wanted(timer_channel(description_.number, channel + 1)),
                           channel);
        wraps = wraps ||
                (shows && (reloads || state_.channels[channel].compare != reg(tim::ccr(channel))));
    }
    return wraps || channels != 0 ? time_after_steps(steps_to_next_point(channels)) : never;
}

void Timer::advance() {
    catch_up();
    publish();
}

// Once every preload has taken effect, the counter and its references repeat themselves, at the
// latest after twice as many periods as there are between updates.
void Timer::catch_up() {
    const Ticks now = ticks();
    Ticks left = now - std::exchange(counted_until_, now);
    const Ticks repeating_wraps = 4 * (reg(tim::rcr) + Ticks{1});
    const Ticks settled_after = state_.repeats_left + 1 + repeating_wraps;
    for (Ticks wraps = 0; left > 0 && counts_clock();) {
        const Ticks step_ticks = state_.prescaler + Ticks{1};
        const Ticks steps = steps_to_next_point(all_channels);
        const Ticks needed = steps * step_ticks - state_.prescaled;
        if (left < needed) {
            move((state_.prescaled + left) / step_ticks);
            state_.prescaled = (state_.prescaled + left) % step_ticks;
            return;
        }
        left -= needed;
        state_.prescaled = 0;
        move(steps - 1);
        if (!step() || ++wraps != settled_after || state_.top == 0) continue;
        left %= repeating_wraps * (state_.top + Ticks{centred() ? 0 : 1}) * (state_.prescaler + 1);
    }
}

void Timer::move(Ticks steps) {
    reg(tim::cnt) += static_cast<std::uint32_t>(counts_down() ? -steps : steps);
}

/// True if the counter has wrapped round, or turned.
bool Timer::step() {
    std::uint32_t& count = reg(tim::cnt);
    const bool down = counts_down();
    bool wrapped = false;
    if (centred()) {
        if (down ? count > 0 : count < state_.top) move(1);
        wrapped = down ? count == 0 : count >= state_.top;
        if (wrapped) reg(tim::cr1) ^= 1U << tim::dir;
    } else {
        wrapped = count == (down ? 0 : state_.top);
        move(1);
        count = wrapped ? 0 : static_cast<std::uint32_t>(count % counter_range_);
        state_.waves_stale = state_.waves_stale || (count == 0 && !wrapped && !down);
    }
    if (wrapped) overflow();
    if (wrapped && down && !centred()) count = state_.top;
    compare(down, wrapped);
    return wrapped;
}

/// One edge of a clock from outside.
void Timer::count_once() {
    if (!gate_open() || state_.top == 0 || state_.prescaled++ < state_.prescaler) return;
    state_.prescaled = 0;
    step();
}

void Timer::overflow() {
    if (std::exchange(state_.restarts, 0) >= 2) state_.waves_stale = true;
    if (state_.repeats_left > 0) {
        --state_.repeats_left;
    } else if (!has_bit(reg(tim::cr1), tim::udis)) {
        if (has_bit(reg(tim::cr1), tim::opm)) reg(tim::cr1) &= ~(1U << tim::cen);
        update(true);
    }
}

void Timer::note_restart() {
    if (counts_clock() && state_.restarts < 2) ++state_.restarts;
}

/// What UG does, and a trigger in reset mode.
void Timer::restart() {
    note_restart();
    if (centred()) reg(tim::cr1) &= ~(1U << tim::dir);
    state_.prescaled = 0;
    state_.waves_stale = true;
    if (!has_bit(reg(tim::cr1), tim::udis)) update(!has_bit(reg(tim::cr1), tim::urs));
    reg(tim::cnt) = counts_down() ? state_.top : 0;
    send_master_pulse(tim::on_reset);
}

void Timer::update(bool sets_flag) {
    const auto load = [this](std::uint32_t& in_effect, std::uint32_t offset) {
        if (std::exchange(in_effect, reg(offset)) != reg(offset)) state_.waves_stale = true;
    };
    load(state_.prescaler, tim::psc);
    load(state_.top, tim::arr);
    for (unsigned channel = 0; channel < channel_count; ++channel)
        load(state_.channels[channel].compare, tim::ccr(channel));
    state_.repeats_left = reg(tim::rcr);
    if ((reg(tim::bdtr) >> tim::aoe & 3) == 1) {
        reg(tim::bdtr) |= 1U << tim::moe;
        state_.waves_stale = true;
        check_break();
    }
    if (sets_flag) set_flag(tim::uif);
    send_master_pulse(tim::on_update);
}

// A centred counter sets a flag on its way down, up or both, as CMS says. A compare value that the
// counter never reaches sets it as the counter wraps.
void Timer::compare(bool went_down, bool wrapped) {
    const bool flags = !centred() || has_bit(reg(tim::cr1), went_down ? 5 : 6);
    for (unsigned index = 0; index < description_.channels; ++index) {
        if (captures(index)) continue;
        Channel& channel = state_.channels[index];
        const bool matches = channel.compare == reg(tim::cnt);
        const unsigned mode = output_mode(index);
        if (matches && mode >= tim::set_on_match && mode <= tim::toggle)
            channel.reference =
                mode == tim::toggle ? !channel.reference : mode == tim::set_on_match;
        if (flags && (matches || (wrapped && channel.compare > state_.top)))
            set_flag(tim::cc1if + index);
        if (!flags || !matches) continue;
        triggers_.pulse(timer_channel(description_.number, index + 1));
        if (index == 0) send_master_pulse(tim::on_compare);
    }
}

}  // namespace liftbench::emulator
