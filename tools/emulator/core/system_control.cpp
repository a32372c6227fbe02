#include "emulator/core/system_control.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

namespace scb {
constexpr std::uint32_t ictr = 0x004, actlr = 0x008, cpuid = 0xD00, icsr = 0xD04, vtor = 0xD08;
constexpr std::uint32_t aircr = 0xD0C, scr = 0xD10, ccr = 0xD14, shcsr = 0xD24, cfsr = 0xD28;
constexpr std::uint32_t hfsr = 0xD2C, dfsr = 0xD30, mmfar = 0xD34, bfar = 0xD38, afsr = 0xD3C;
constexpr std::uint32_t cpacr = 0xD88, mpu_type = 0xD90, dhcsr = 0xDF0, demcr = 0xDFC, stir = 0xF00;
constexpr std::uint32_t mpu_ctrl = 0xD94, last_of_mpu = 0xDB8;
constexpr std::uint32_t fpccr = 0xF34, fpcar = 0xF38, fpdscr = 0xF3C, mvfr0 = 0xF40, mvfr1 = 0xF44;
}  // namespace scb

/// An interrupt that has been raised this long, and is still not enabled, was forgotten.
constexpr Duration forgotten_after = 50ms;

constexpr int thread_priority = 256;

/// ISER, ICER, ISPR, ICPR and IABR.
bool is_interrupt_bits(std::uint32_t offset) {
    return offset >= 0x100 && offset < 0x320 && offset % 0x80 < 0x20;
}

/// The place of the 32 IRQs of such a register, unless they lie beyond any that a set can hold.
std::optional<unsigned> irq_shift(std::uint32_t offset) {
    if (offset % 0x80 >= 16) return std::nullopt;
    return exception::first_irq + offset % 0x80 * 8;
}

}  // namespace

void SystemControl::reset() {
    constexpr std::uint32_t stkalign = 0x200;
    state_ = {};
    if (core_.is_m4) state_.ccr = stkalign;
}

std::optional<std::uint32_t> SystemControl::priority_index(std::uint32_t offset) {
    if (offset >= 0x400 && offset < 0x4F0) return exception::first_irq + offset - 0x400;
    if (offset >= 0xD18 && offset < 0xD24) return 4 + offset - 0xD18;
    return std::nullopt;
}

std::optional<std::uint32_t> SystemControl::peek(std::uint32_t offset) {
    if (const std::optional<std::uint32_t> first = priority_index(offset)) {
        std::uint32_t word = 0;
        for (unsigned i = 0; i < 4; ++i)
            word |= std::uint32_t{state_.priorities.at(*first + i)} << 8 * i;
        return word;
    }
    if (is_interrupt_bits(offset)) {
        const ExceptionSet bits =
            offset < 0x200 ? state_.enabled : (offset < 0x300 ? state_.pending : state_.active);
        const std::optional<unsigned> shift = irq_shift(offset);
        return shift ? static_cast<std::uint32_t>(bits >> *shift) : 0;
    }
    switch (offset) {
    case scb::ictr: return (core_.irq_names.size() - 1) / 32;
    case scb::actlr: return state_.actlr;
    case scb::cpuid: return core_.cpuid;
    case scb::icsr: return interrupt_state();
    case scb::vtor: return state_.vtor;
    case scb::aircr: return 0xFA050000 | state_.prigroup << 8;
    case scb::scr: return state_.scr;
    case scb::ccr: return state_.ccr;
    case scb::shcsr: return handler_state();
    case scb::cfsr: return state_.cfsr;
    case scb::hfsr: return state_.hfsr;
    case scb::mmfar:
    case scb::bfar: return state_.fault_address;
    case scb::demcr: return state_.demcr;
    case scb::cpacr: return state_.cpacr;
    case scb::mpu_type: return core_.is_m4 ? 8U << 8 : 0;
    // The firmware never sees a debugger.
    case scb::dfsr:
    case scb::afsr:
    case scb::dhcsr:
    case scb::stir: return 0;
    default: return core_.is_m4 ? peek_m4(offset) : std::nullopt;
    }
}

std::optional<std::uint32_t> SystemControl::peek_m4(std::uint32_t offset) const {
    switch (offset) {
    case scb::fpccr: return state_.fpccr;
    case scb::fpcar: return state_.fpcar;
    case scb::fpdscr: return 0;
    case scb::mvfr0: return 0x10110021;
    case scb::mvfr1: return 0x11000011;
    default: break;
    }
    return offset >= scb::mpu_ctrl && offset <= scb::last_of_mpu ? std::optional{0U} : std::nullopt;
}

// The MPU may be set up, but not turned on. Floats have only their usual default modes.
bool SystemControl::write_m4(std::uint32_t offset, std::uint32_t value) {
    if (offset == scb::cpacr) state_.cpacr = value & 0xF00000;
    if (offset == scb::fpccr) state_.fpccr = value & 0xC0000000;
    if (offset == scb::fpcar) state_.fpcar = value & ~7U;
    if (offset == scb::mpu_ctrl && has_bit(value, 0)) chip_.not_modelled("the MPU");
    return peek(offset).has_value() && (offset != scb::fpdscr || value == 0);
}

std::uint32_t SystemControl::interrupt_state() const {
    using namespace exception;
    return most_urgent(state_.active) | as_bit((state_.active & (state_.active - 1)) == 0, 11) |
           most_urgent(waiting()) << 12 | as_bit(state_.pending >> first_irq != 0, 22) |
           as_bit(is_in(state_.pending, systick), 26) | as_bit(is_in(state_.pending, pendsv), 28) |
           as_bit(is_in(state_.pending, nmi), 31);
}

std::uint32_t SystemControl::handler_state() const {
    using namespace exception;
    const auto if_active = [&](unsigned number, unsigned position) {
        return as_bit(is_in(state_.active, number), position);
    };
    return state_.shcsr | if_active(memory_fault, 0) | if_active(bus_fault, 1) |
           if_active(usage_fault, 3) | if_active(svcall, 7) | if_active(pendsv, 10) |
           if_active(systick, 11);
}

bool SystemControl::write(std::uint32_t offset, std::uint32_t value) {
    if (const std::optional<std::uint32_t> first = priority_index(offset)) {
        write_priorities(*first, value);
        return true;
    }
    if (is_interrupt_bits(offset)) {
        write_interrupt_bits(offset, value);
        return true;
    }
    switch (offset) {
    case scb::actlr: state_.actlr = value & 7; break;
    case scb::icsr: write_pend_bits(value); break;
    case scb::vtor: state_.vtor = value & 0x3FFFFF80; break;
    case scb::aircr:
        if (value >> 16 != 0x05FA) {
            chip_.note("AIRCR ignores a write without its key 0x05FA");
            break;
        }
        state_.prigroup = value >> 8 & 7;
        if (has_bit(value, 2)) chip_.request_reset(Reset::software);
        return !has_bit(value, 0);  // no reset of the core alone
    case scb::scr: state_.scr = value & 0x16; break;
    case scb::ccr:
        state_.ccr = value & 0x31B;
        return (value & 0x101) == 0;  // neither NONBASETHRDENA nor BFHFNMIGN
    case scb::shcsr: state_.shcsr = value & 0x70000; break;
    case scb::cfsr: state_.cfsr &= ~value; break;
    case scb::hfsr: state_.hfsr &= ~value; break;
    case scb::mmfar:
    case scb::bfar: state_.fault_address = value; break;
    case scb::demcr:
        if (trace_unit_ != nullptr) trace_unit_->advance();
        state_.demcr = value & 0x010F07F1;
        break;
    case scb::stir:
        if ((value & 0x1FF) < core_.irq_names.size()) pend(exception::first_irq + (value & 0x1FF));
        break;
    default: return core_.is_m4 ? write_m4(offset, value) : peek(offset).has_value();
    }
    return true;
}

// Where writing 1 sets or clears a bit, the other bytes must stay as they are.
std::uint32_t SystemControl::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    const std::uint32_t offset = byte_offset & ~3U;
    const bool acts_on_ones = is_interrupt_bits(offset) || offset == scb::icsr ||
                              offset == scb::cfsr || offset == scb::hfsr;
    return merged(acts_on_ones ? 0 : peek(offset).value_or(0), byte_offset, size, value);
}

Time SystemControl::ignores_until(std::uint32_t offset, std::uint32_t value) {
    const std::optional<unsigned> shift = irq_shift(offset);
    const bool enables_again = offset >= 0x100 && offset < 0x120 && shift &&
                               (ExceptionSet{value} << *shift & ~state_.enabled) == 0;
    return enables_again || (offset == scb::scr && value == state_.scr) ? never : at_once;
}

void SystemControl::write_priorities(std::uint32_t first, std::uint32_t value) {
    constexpr ExceptionSet configurable_handlers = 0xD870;
    for (unsigned number = first; number < first + 4 && number < 128; ++number, value >>= 8) {
        if (exception::is_in(configurable_handlers | all_irqs(), number))
            state_.priorities.at(number) = value & 0xF0;
    }
}

void SystemControl::write_interrupt_bits(std::uint32_t offset, std::uint32_t value) {
    const std::optional<unsigned> shift = irq_shift(offset);
    if (!shift || offset >= 0x300) return;
    const ExceptionSet bits = ExceptionSet{value} << *shift & all_irqs();
    if (has_bit(offset, 7)) {
        (offset < 0x200 ? state_.enabled : state_.pending) &= ~bits;
    } else if (offset < 0x200) {
        state_.enabled |= bits;
    } else {
        add_pending(bits);
    }
}

void SystemControl::write_pend_bits(std::uint32_t value) {
    using namespace exception;
    add_pending(as_bit(has_bit(value, 31), nmi) | as_bit(has_bit(value, 28), pendsv) |
                as_bit(has_bit(value, 26), systick));
    state_.pending &=
        ~ExceptionSet{as_bit(has_bit(value, 27), pendsv) | as_bit(has_bit(value, 25), systick)};
}

void SystemControl::add_pending(ExceptionSet more) {
    constexpr unsigned sevonpend = 4;
    if (has_bit(state_.scr, sevonpend) && (more & ~state_.pending) != 0) send_event();
    state_.pending |= more;
}

void SystemControl::take_lines(ExceptionSet lines) {
    add_pending(lines & (~state_.lines | ~state_.active));
    state_.lines = lines;
    const ExceptionSet unheeded = lines & ~state_.enabled;
    state_.unheeded_since = unheeded == 0 ? never : std::min(state_.unheeded_since, chip_.now());
    if (unheeded == 0 || chip_.now() - state_.unheeded_since < forgotten_after) return;
    state_.unheeded_since = never;
    const unsigned irq = exception::first_of(unheeded) - exception::first_irq;
    if (irq >= core_.irq_names.size()) return;
    chip_.note_state(fmt::format("the interrupt {} (IRQ {}) is raised, but not enabled in the NVIC",
                                 core_.irq_names[irq], irq));
}

int SystemControl::priority_of(unsigned number) const {
    return number <= exception::hard_fault ? static_cast<int>(number) - 4
                                           : state_.priorities[number];
}

int SystemControl::group_of(int priority) const {
    return priority < 0 ? priority : priority >> (state_.prigroup + 1) << (state_.prigroup + 1);
}

unsigned SystemControl::most_urgent(ExceptionSet among) const {
    unsigned best = 0;
    for (; among != 0; among &= among - 1) {
        const unsigned number = exception::first_of(among);
        if (best == 0 || priority_of(number) < priority_of(best)) best = number;
    }
    return best;
}

int SystemControl::running_group(const ExceptionMasks& masks) const {
    const auto basepri = static_cast<int>(masks.basepri & 0xF0);
    int group = basepri == 0 ? thread_priority : group_of(basepri);
    if (masks.primask) group = 0;
    if (masks.faultmask) group = -1;
    return state_.active == 0 ? group
                              : std::min(group, group_of(priority_of(most_urgent(state_.active))));
}

bool SystemControl::would_preempt(unsigned number, const ExceptionMasks& masks) const {
    return group_of(priority_of(number)) < running_group(masks);
}

unsigned SystemControl::preempting(const ExceptionMasks& masks) const {
    const unsigned best = most_urgent(waiting());
    return best != 0 && would_preempt(best, masks) ? best : 0;
}

void SystemControl::enter(unsigned number) {
    state_.pending &= ~exception::only(number);
    state_.active |= exception::only(number);
}

void SystemControl::leave(unsigned number) {
    state_.active &= ~exception::only(number);
    add_pending(state_.lines & ~state_.active);
    send_event();
}

unsigned SystemControl::record(const Fault& fault, const ExceptionMasks& masks) {
    using namespace exception;
    constexpr unsigned address_valid = 15, forced = 30;
    if (fault.cause != Fault::none) {
        state_.cfsr |= 1U << fault.cause;
        if (fault.cause == Fault::failed_access) {
            state_.cfsr |= 1U << address_valid;
            state_.fault_address = fault.address;
        }
        const unsigned own = std::min(memory_fault + fault.cause / 8U, usage_fault);
        if (has_bit(state_.shcsr, 12 + own) && would_preempt(own, masks)) return own;
    }
    state_.hfsr |= 1U << forced;
    return would_preempt(hard_fault, masks) ? hard_fault : 0;
}

}  // namespace liftbench::emulator
