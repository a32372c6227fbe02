#include "emulator/stm32f1/gpio.hpp"

#include <bit>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace gpio {
constexpr std::uint32_t crl = 0x00, crh = 0x04, idr = 0x08, odr = 0x0C, bsrr = 0x10, brr = 0x14;
constexpr std::uint32_t lckr = 0x18;
constexpr std::array<Register, 7> registers{{{crl, 0xFFFFFFFF, 0x44444444},
                                             {crh, 0xFFFFFFFF, 0x44444444},
                                             {idr},
                                             {odr, 0xFFFF},
                                             {bsrr},
                                             {brr},
                                             {lckr, 0xFFFF}}};
constexpr unsigned lckk = 16;
}  // namespace gpio

namespace afio {
constexpr std::uint32_t mapr = 0x04, exticr1 = 0x08;
constexpr std::array<Register, 7> registers{{{0x00, 0xFF},
                                             {mapr, 0x1FFFFF},
                                             {exticr1, 0xFFFF},
                                             {0x0C, 0xFFFF},
                                             {0x10, 0xFFFF},
                                             {0x14, 0xFFFF},
                                             {0x1C, 0x7E0}}};
constexpr std::uint32_t no_njtrst = 1, only_swd = 2, no_debug_port = 4;
constexpr std::uint32_t internal_remaps = 0x1F0000;
}  // namespace afio

}  // namespace

GpioPort::GpioPort(Chip& chip, char port, Pins& pins)
    : Peripheral{chip, gpio::registers}, port_{port}, pins_{pins} {}

void GpioPort::reset() {
    reset_registers();
    lock_step_ = 0;
    apply(0xFFFF);
}

void GpioPort::lend_to_debug_port(std::uint32_t lent) { apply(std::exchange(lent_, lent) ^ lent); }

std::optional<std::uint32_t> GpioPort::peek(std::uint32_t offset) {
    return offset == gpio::idr ? pins_.levels(port_) : Peripheral::peek(offset);
}

Time GpioPort::reads_same_until(std::uint32_t offset) {
    return offset == gpio::idr ? pins_.levels_same_until(port_) : never;
}

std::uint32_t GpioPort::output_after(std::uint32_t offset, std::uint32_t value) const {
    if (offset == gpio::odr) return value & 0xFFFF;
    if (offset == gpio::brr) return reg(gpio::odr) & ~value;
    return (reg(gpio::odr) & ~(value >> 16)) | (value & 0xFFFF);
}

Time GpioPort::ignores_until(std::uint32_t offset, std::uint32_t value) {
    if (offset <= gpio::crh) return never_if_held(offset, value);
    return offset >= gpio::odr && offset <= gpio::brr &&
                   output_after(offset, value) == reg(gpio::odr)
               ? never
               : at_once;
}

bool GpioPort::write(std::uint32_t offset, std::uint32_t value) {
    if (offset <= gpio::crh) {
        write_configuration(offset, value);
    } else if (offset == gpio::lckr) {
        write_lock(value);
    } else if (offset >= gpio::odr && offset <= gpio::brr) {
        const std::uint32_t after = output_after(offset, value);
        const std::uint32_t changes = std::exchange(reg(gpio::odr), after) ^ after;
        apply(changes);
        for (unsigned number = 0; (changes & lent_) >> number != 0; ++number) {
            if (!has_bit(changes & lent_, number) || (mode_of(number) & 3) == 0) continue;
            chip_.note(
                fmt::format("{} belongs to the debug port until SWJ_CFG in AFIO_MAPR frees it",
                            Pin{port_, number}.name()));
        }
    }
    return has_register(offset);
}

void GpioPort::write_configuration(std::uint32_t offset, std::uint32_t value) {
    const unsigned first = offset == gpio::crl ? 0 : 8;
    const std::uint32_t locked = has_bit(reg(gpio::lckr), gpio::lckk) ? reg(gpio::lckr) : 0;
    std::uint32_t changes = 0;
    for (unsigned place = 0; place < 8; ++place) {
        const std::uint32_t differs = (reg(offset) ^ value) & 0xFU << 4 * place;
        if (differs == 0 || has_bit(locked, first + place)) continue;
        reg(offset) ^= differs;
        changes |= 1U << (first + place);
    }
    apply(changes);
}

// The key is LCKK written as 1, 0 and 1, with the same pins each time.
void GpioPort::write_lock(std::uint32_t value) {
    if (has_bit(reg(gpio::lckr), gpio::lckk)) return;
    const bool key = has_bit(value, gpio::lckk);
    const bool follows = (value & 0xFFFF) == reg(gpio::lckr) && key == (lock_step_ != 1);
    lock_step_ = follows ? lock_step_ + 1 : as_bit(key, 0);
    reg(gpio::lckr) = (value & 0xFFFF) | as_bit(lock_step_ == 3, gpio::lckk);
}

/// CNF and MODE.
std::uint32_t GpioPort::mode_of(unsigned number) const {
    return reg(number < 8 ? gpio::crl : gpio::crh) >> number % 8 * 4 & 0xF;
}

// Of the debug port's pins, SWCLK is pulled down, JTDO floats, and the others are pulled up.
void GpioPort::apply(std::uint32_t numbers) {
    using enum PinSetUp::Mode;
    using enum PinSetUp::Pull;
    for (; numbers != 0; numbers &= numbers - 1) {
        const auto number = static_cast<unsigned>(std::countr_zero(numbers));
        const std::uint32_t mode = mode_of(number);
        PinSetUp how{.latch = has_bit(reg(gpio::odr), number)};
        if (has_bit(lent_, number)) {
            how = {input, number == 14 ? down : (number == 3 ? none : up)};
        } else if ((mode & 3) != 0) {
            how.mode = has_bit(mode, 3) ? alternate : output;
            how.open_drain = has_bit(mode, 2);
        } else if (mode == 0) {
            how.mode = analogue;
        } else if (has_bit(mode, 3)) {
            how.pull = how.latch ? up : down;
        }
        pins_.set_up({port_, number}, how);
    }
}

Afio::Afio(Chip& chip, std::function<void()> on_change)
    : Peripheral{chip, afio::registers}, on_change_{std::move(on_change)} {}

void Afio::reset() {
    reset_registers();
    debug_choice_ = 0;
    on_change_();
}

// ST's HAL writes SWJ_CFG as all ones with each remap, which has no effect.
bool Afio::write(std::uint32_t offset, std::uint32_t value) {
    if (!keep(offset, value)) return false;
    const std::uint32_t choice = value >> 24 & 7;
    if (offset == afio::mapr && std::popcount(choice) <= 1) debug_choice_ = choice;
    if (offset == afio::mapr && choice == afio::no_debug_port) {
        chip_.note(
            "SWJ_CFG in AFIO_MAPR switches SWD off, so a probe can reach the chip only under "
            "reset");
    }
    on_change_();
    return (reg(afio::mapr) & afio::internal_remaps) == 0;
}

std::uint32_t Afio::remap() const { return reg(afio::mapr); }

std::vector<Pin> Afio::exti_pins() const {
    std::vector<Pin> all;
    for (unsigned line = 0; line < Pin::per_port; ++line) {
        const std::uint32_t port = reg(afio::exticr1 + line / 4 * 4) >> line % 4 * 4 & 0xF;
        all.push_back({static_cast<char>('A' + port), line});
    }
    return all;
}

std::uint32_t Afio::debug_pins(char port) const {
    if (port == 'A')
        return as_bit(debug_choice_ < afio::only_swd, 15) |
               (debug_choice_ < afio::no_debug_port ? 3U << 13 : 0);
    if (port != 'B') return 0;
    return as_bit(debug_choice_ < afio::only_swd, 3) | as_bit(debug_choice_ < afio::no_njtrst, 4);
}

}  // namespace liftbench::emulator::stm32f1
