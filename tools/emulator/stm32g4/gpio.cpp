#include "emulator/stm32g4/gpio.hpp"

#include <utility>

#include <fmt/format.h>

#include "emulator/peripherals/exti.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

namespace gpio {
constexpr std::uint32_t moder = 0x00, otyper = 0x04, ospeedr = 0x08, pupdr = 0x0C, afrl = 0x20;
constexpr std::uint32_t afrh = 0x24;
constexpr std::uint32_t alternate_mode = 2;
constexpr unsigned swdio = 13, swclk = 14;
}  // namespace gpio

namespace syscfg {
constexpr std::uint32_t memrmp = 0x00, exticr1 = 0x08, scsr = 0x18, swpr = 0x20;
constexpr std::array<Register, 10> registers{{{memrmp, 0x107},
                                              {0x04, 0xFCFF0300, 0x7C000001},
                                              {exticr1, 0xFFFF},
                                              {0x0C, 0xFFFF},
                                              {0x10, 0xFFFF},
                                              {0x14, 0xFFFF},
                                              {scsr, 1},
                                              {0x1C, 0xF},
                                              {swpr, ~0U},
                                              {0x24}}};
}  // namespace syscfg

}  // namespace

// All pins are analogue after a reset, but for those of the debug port.
Gpio::Gpio(Chip& chip, char port, Pins& pins, std::function<void()> on_change)
    : GpioPort{chip,
               {.idr = 0x10, .odr = 0x14, .bsrr = 0x18, .brr = 0x28, .lckr = 0x1C},
               port,
               pins},
      on_change_{std::move(on_change)} {
    const auto by_port = [&](std::uint32_t a, std::uint32_t b, std::uint32_t others) {
        return port == 'A' ? a : (port == 'B' ? b : others);
    };
    add_register({gpio::moder, ~0U, by_port(0xABFFFFFF, 0xFFFFFEBF, ~0U)});
    add_register({gpio::otyper, 0xFFFF});
    add_register({gpio::ospeedr, ~0U, by_port(0x0C000000, 0, 0)});
    add_register({gpio::pupdr, ~0U, by_port(0x64000000, 0x100, 0)});
    for (const std::uint32_t offset : {gpio::afrl, gpio::afrh}) add_register({offset, ~0U});
}

std::uint32_t Gpio::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    return merged(has_register(byte_offset) ? reg(byte_offset) : 0, byte_offset, size, value);
}

GpioPort::Fields Gpio::fields_of(std::uint32_t offset) const {
    if (offset >= gpio::afrl) return {4, offset == gpio::afrl ? 0U : 8U};
    return {offset == gpio::otyper ? 1U : 2U, 0};
}

std::optional<std::uint32_t> Gpio::function_of(unsigned number) const {
    if ((reg(gpio::moder) >> 2 * number & 3) != gpio::alternate_mode) return std::nullopt;
    return reg(number < 8 ? gpio::afrl : gpio::afrh) >> number % 8 * 4 & 0xF;
}

PinSetUp Gpio::set_up_of(unsigned number) const {
    using enum PinSetUp::Mode;
    using enum PinSetUp::Pull;
    const PinSetUp::Mode mode =
        std::array{input, output, alternate, analogue}[reg(gpio::moder) >> 2 * number & 3];
    const PinSetUp::Pull pull =
        std::array{none, up, down, none}[reg(gpio::pupdr) >> 2 * number & 3];
    return {.mode = mode,
            .pull = mode == analogue && pull == up ? none : pull,
            .open_drain = has_bit(reg(gpio::otyper), number),
            .latch = latch(number),
            .two_way = true};
}

void Gpio::configured(std::uint32_t numbers) {
    bool any = false;
    for (unsigned number = 0; numbers >> number != 0; ++number) {
        const std::optional<std::uint32_t> function = function_of(number);
        if (std::exchange(functions_.at(number), function) == function) continue;
        any = true;
        if (port() != 'A' || (number != gpio::swdio && number != gpio::swclk) || function == 0U)
            continue;
        chip_.note(fmt::format(
            "PA{} is taken from SWD, so a probe can reach the chip only under reset", number));
    }
    if (any) on_change_();
}

SystemConfiguration::SystemConfiguration(Chip& chip, Peripheral& exti)
    : Peripheral{chip, syscfg::registers}, exti_{exti} {}

void SystemConfiguration::reset() {
    reset_registers();
    route_exti();
}

// Another memory at address 0, and erasing or protecting the CCM, are not modelled.
bool SystemConfiguration::write(std::uint32_t offset, std::uint32_t value) {
    if (!keep(offset, value)) return false;
    route_exti();
    return (reg(syscfg::memrmp) | reg(syscfg::scsr) | reg(syscfg::swpr)) == 0;
}

void SystemConfiguration::route_exti() {
    exti_.route(Exti::pins_chosen_by({reg(syscfg::exticr1), reg(syscfg::exticr1 + 4),
                                      reg(syscfg::exticr1 + 8), reg(syscfg::exticr1 + 12)}));
}

}  // namespace liftbench::emulator::stm32g4
