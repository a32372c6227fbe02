#include "emulator/peripherals/timer.hpp"

#include "emulator/peripherals/timer_registers.hpp"

namespace liftbench::emulator {
namespace {

/// The writable bits of each register from CR1 to DMAR, in a basic, a general and an advanced
/// timer. A register that a timer lacks reads as 0.
constexpr std::array<std::array<std::uint16_t, 20>, 3> timer_masks{{
    {0x8F, 0x70, 0, 0x101, 0, 0, 0, 0, 0, 0xFFFF, 0xFFFF, 0xFFFF},
    {0x3FF,  0xF8,   0xFFF7, 0x5F5F, 0,      0,      0xFFFF, 0xFFFF, 0x3333, 0xFFFF,
     0xFFFF, 0xFFFF, 0,      0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0,      0x1F1F, 0},
    {0x3FF,  0x7FFD, 0xFFF7, 0x7FFF, 0,      0,      0xFFFF, 0xFFFF, 0x3FFF, 0xFFFF,
     0xFFFF, 0xFFFF, 0xFF,   0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0x1F1F, 0},
}};

constexpr std::array<std::uint32_t, 3> timer_events{0x01, 0x5F, 0xFF};

}  // namespace

Timer::Timer(Chip& chip, TimerDescription description, Pins& pins, Triggers& triggers)
    : Peripheral{chip},
      description_{std::move(description)},
      pins_{pins},
      triggers_{triggers},
      dcr_{is_newer() ? tim::newer_dcr : tim::dcr},
      dmar_{is_newer() ? tim::newer_dmar : tim::dmar} {
    if (description_.kind == TimerDescription::Kind::basic) description_.channels = 0;
    if (is_newer()) {
        for (std::uint32_t offset = 0; offset <= tim::or1; offset += 4) add_register({offset});
        for (const std::uint32_t offset : {dcr_, dmar_}) add_register({offset});
        for (const Register& each : description_.registers) add_register(each);
    } else {
        const auto& masks = timer_masks.at(static_cast<std::size_t>(description_.kind));
        for (std::uint32_t offset = 0; offset <= tim::dmar; offset += 4)
            add_register({offset, masks.at(offset / 4), offset == tim::arr ? 0xFFFFU : 0});
    }
    counter_range_ = reg(tim::arr) + Ticks{1};
    pins.add_listener(*this);
    triggers.add_lazy_source(*this);
}

void Timer::reset() {
    reset_registers();
    state_ = {.top = reg(tim::arr)};
    counted_until_ = ticks();
    triggers_.connect(*this, 0, no_trigger);
    rewired();
}

/// The register that an access to DMAR reaches.
std::uint32_t Timer::burst_offset() const {
    const std::uint32_t offset = 4 * ((reg(dcr_) & 0x1F) + state_.burst_index);
    return offset < (is_newer() ? tim::or1 : tim::dmar) ? offset : tim::egr;
}

void Timer::step_burst() {
    state_.burst_index = state_.burst_index < reg(dcr_) >> 8 ? state_.burst_index + 1 : 0;
}

std::optional<std::uint32_t> Timer::peek(std::uint32_t offset) {
    catch_up();
    if (offset == tim::cnt && has_bit(reg(tim::cr1), tim::uifremap))
        return (reg(offset) & 0x7FFFFFFF) | as_bit(has_bit(reg(tim::sr), tim::uif), 31);
    return Peripheral::peek(offset == dmar_ ? burst_offset() : offset);
}

void Timer::was_read(std::uint32_t offset) {
    if (offset == dmar_) {
        offset = burst_offset();
        step_burst();
    }
    if (!tim::is_ccr(offset) || !captures((offset - tim::ccr1) / 4)) return;
    reg(tim::sr) &= ~(1U << (tim::cc1if + (offset - tim::ccr1) / 4));
    changed();
}

Time Timer::reads_same_until(std::uint32_t offset) {
    if (offset == dmar_) return at_once;
    if (tim::is_ccr(offset)) {
        const unsigned channel = (offset - tim::ccr1) / 4;
        return captures(channel) && has_bit(reg(tim::sr), tim::cc1if + channel) ? at_once : never;
    }
    if (offset == tim::cnt) return time_after_steps(1);
    if (offset == tim::sr)
        return time_after_steps(steps_to_next_point(~reg(tim::sr) >> tim::cc1if));
    return offset == tim::cr1 || offset == tim::bdtr ? time_after_steps(steps_to_next_point(0))
                                                     : never;
}

Time Timer::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (tim::is_ccr(offset) || offset == tim::arr || offset == tim::psc || offset == tim::ccer ||
        offset == tim::dier) {
        const bool in_effect =
            tim::is_ccr(offset)
                ? state_.channels.at((offset - tim::ccr1) / 4).compare == reg(offset)
                : offset != tim::arr || state_.top == reg(offset);
        return in_effect ? never_if_held(offset, value) : at_once;
    }
    return at_once;
}

bool Timer::write(std::uint32_t offset, std::uint32_t value) {
    catch_up();
    if (offset == dmar_) {
        offset = burst_offset();
        step_burst();
    }
    if (ignores_until(offset, value) == never) return true;
    if (!write_register(offset, value)) return false;
    if (offset == tim::sr) {
        check_break();
        return true;
    }
    state_.waves_stale = true;
    publish();
    return is_modelled();
}

bool Timer::write_register(std::uint32_t offset, std::uint32_t value) {
    if (tim::is_ccr(offset)) {
        const unsigned channel = (offset - tim::ccr1) / 4;
        if (captures(channel)) return true;
        keep(offset, value);
        if (!has_bit(channel_mode(channel), tim::ocpe))
            state_.channels.at(channel).compare = reg(offset);
        return true;
    }
    // The counter itself sets DIR when it is centred or follows an encoder.
    if (offset == tim::cr1 &&
        ((centred() && (value & 0x60) != 0) || tim::is_encoder(tim::slave_mode(reg(tim::smcr)))))
        value ^= (value ^ reg(tim::cr1)) & 1U << tim::dir;
    if (!keep(offset, value)) return false;
    if (offset == dcr_) state_.burst_index = 0;
    switch (offset) {
    case tim::sr: reg(tim::sr) &= value; break;
    case tim::egr:
        generate(value & timer_events.at(static_cast<std::size_t>(description_.kind)));
        break;
    case tim::dier: state_.dma_pending &= reg(tim::dier) >> 8; break;
    case tim::cnt: note_restart(); break;
    case tim::bdtr: check_break(); break;
    case tim::arr:
        if (!has_bit(reg(tim::cr1), tim::arpe)) state_.top = reg(tim::arr);
        break;
    case tim::smcr:
        triggers_.connect(*this, 0, tim::slave_mode(value) != 0 ? master_line() : no_trigger);
        [[fallthrough]];
    case tim::cr2:
    case tim::ccer:
        state_.channels[0].input = input_level(0);
        state_.trigger = trigger_level();
        break;
    default: break;
    }
    return true;
}

/// Channels that wait for a commutation, or that ETR clears, are not modelled. Nor are most modes
/// that only a newer timer has.
bool Timer::is_modelled() const {
    constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 10> newer_modes{{
        {tim::cr1, 1U << 12},     // dithering
        {tim::cr2, 0x2800000},    // TRGO from the encoder, TRGO2 from channels 5 and 6
        {tim::smcr, 0x1010000},   // combined slave modes, and their preload
        {tim::ccmr1, 0x1010000},  // combined, asymmetric and retriggerable outputs
        {tim::ccmr2, 0x1010000},
        {tim::ccer, 1U << 14},  // CH4N
        {tim::bdtr, 1U << 24},  // the second break input
        {tim::ecr, 1},          // the encoder's index
        {tim::tisel, ~0U},      // inputs from inside the chip
        {tim::af1, 0x3C1FE},
    }};
    for (const auto& [offset, bits] : newer_modes) {
        if (is_newer() && (reg(offset) & bits) != 0) return false;
    }
    const unsigned choice = tim::trigger_choice(reg(tim::smcr));
    if (tim::slave_mode(reg(tim::smcr)) >= tim::reset_mode && choice > tim::etr &&
        master_line() == no_trigger)
        return false;
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        if (output_enabled(channel) && has_bit(channel_mode(channel), tim::occe)) return false;
    }
    return !has_bit(reg(tim::cr2), tim::ccpc);
}

void Timer::generate(std::uint32_t events) {
    if (has_bit(events, tim::uif)) restart();
    for (unsigned channel = 0; channel < channel_count; ++channel) {
        if (!has_bit(events, tim::cc1if + channel)) continue;
        if (captures(channel)) {
            capture(channel);
        } else {
            set_flag(tim::cc1if + channel);
        }
    }
    if (has_bit(events, tim::comif)) set_flag(tim::comif);
    if (has_bit(events, tim::tif)) set_flag(tim::tif);
    if (has_bit(events, tim::bif)) take_break();
}

// With CCDS the channels ask for DMA at an update, and not at their own events.
void Timer::set_flag(unsigned flag) {
    constexpr std::uint32_t channel_flags = 0xFU << tim::cc1if;
    reg(tim::sr) |= 1U << flag;
    std::uint32_t requests = 1U << flag;
    if (has_bit(reg(tim::cr2), tim::ccds))
        requests = flag == tim::uif ? requests | channel_flags : requests & ~channel_flags;
    state_.dma_pending |= requests & reg(tim::dier) >> 8;
    changed();
}

std::uint32_t Timer::interrupts() const {
    const std::uint32_t raised = reg(tim::sr) & reg(tim::dier);
    return as_bit(has_bit(raised, tim::bif), 0) | as_bit(has_bit(raised, tim::uif), 1) |
           as_bit((raised & 0x60) != 0, 2) | as_bit((raised & 0x1E) != 0, 3);
}

std::uint32_t Timer::dma_requests() const { return state_.dma_pending; }

void Timer::dma_served(unsigned request) {
    if (state_.burst_index == 0) state_.dma_pending &= ~(1U << request);
    changed();
}

}  // namespace liftbench::emulator
