#include "emulator/stm32f1/gpio.hpp"

#include <bit>
#include <utility>

#include <fmt/format.h>

#include "emulator/peripherals/exti.hpp"

namespace liftbench::emulator::stm32f1 {
namespace {

namespace gpio {
constexpr std::uint32_t crl = 0x00, crh = 0x04;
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

Gpio::Gpio(Chip& chip, char port, Pins& pins)
    : GpioPort{
          chip, {.idr = 0x08, .odr = 0x0C, .bsrr = 0x10, .brr = 0x14, .lckr = 0x18}, port, pins} {
    for (const std::uint32_t offset : {gpio::crl, gpio::crh})
        add_register({offset, ~0U, 0x44444444});
}

void Gpio::lend_to_debug_port(std::uint32_t lent) { apply(std::exchange(lent_, lent) ^ lent); }

GpioPort::Fields Gpio::fields_of(std::uint32_t offset) const {
    return {4, offset == gpio::crl ? 0U : 8U};
}

void Gpio::latched(std::uint32_t numbers) {
    for (unsigned number = 0; (numbers & lent_) >> number != 0; ++number) {
        if (!has_bit(numbers & lent_, number) || (mode_of(number) & 3) == 0) continue;
        chip_.note(fmt::format("{} belongs to the debug port until SWJ_CFG in AFIO_MAPR frees it",
                               Pin{port(), number}.name()));
    }
}

/// CNF and MODE.
std::uint32_t Gpio::mode_of(unsigned number) const {
    return reg(number < 8 ? gpio::crl : gpio::crh) >> number % 8 * 4 & 0xF;
}

// Of the debug port's pins, SWCLK is pulled down, JTDO floats, and the others are pulled up.
PinSetUp Gpio::set_up_of(unsigned number) const {
    using enum PinSetUp::Mode;
    using enum PinSetUp::Pull;
    if (has_bit(lent_, number)) return {input, number == 14 ? down : (number == 3 ? none : up)};
    const std::uint32_t mode = mode_of(number);
    PinSetUp how{.latch = latch(number)};
    if ((mode & 3) != 0) {
        how.mode = has_bit(mode, 3) ? alternate : output;
        how.open_drain = has_bit(mode, 2);
    } else if (mode == 0) {
        how.mode = analogue;
    } else if (has_bit(mode, 3)) {
        how.pull = how.latch ? up : down;
    }
    return how;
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
    return Exti::pins_chosen_by({reg(afio::exticr1), reg(afio::exticr1 + 4), reg(afio::exticr1 + 8),
                                 reg(afio::exticr1 + 12)});
}

std::uint32_t Afio::debug_pins(char port) const {
    if (port == 'A')
        return as_bit(debug_choice_ < afio::only_swd, 15) |
               (debug_choice_ < afio::no_debug_port ? 3U << 13 : 0);
    if (port != 'B') return 0;
    return as_bit(debug_choice_ < afio::only_swd, 3) | as_bit(debug_choice_ < afio::no_njtrst, 4);
}

}  // namespace liftbench::emulator::stm32f1
