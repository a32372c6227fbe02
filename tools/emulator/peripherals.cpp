#include "peripherals.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

constexpr unsigned first_can_irq = 19;
constexpr unsigned first_usart_irq = 37;
constexpr std::array irq_names{"USB_HP_CAN_TX", "USB_LP_CAN_RX0", "CAN_RX1", "CAN_SCE"};

/// An interrupt that has been raised this long, and is still not enabled, was forgotten.
constexpr Duration forgotten_after = 50ms;

constexpr auto unmodelled_blocks =
    std::to_array<std::pair<std::uint32_t, const char*>>({{0x40000000, "TIM2"},
                                                          {0x40000400, "TIM3"},
                                                          {0x40000800, "TIM4"},
                                                          {0x40002800, "RTC"},
                                                          {0x40002C00, "WWDG"},
                                                          {0x40003800, "SPI2"},
                                                          {0x40005400, "I2C1"},
                                                          {0x40005800, "I2C2"},
                                                          {0x40005C00, "USB"},
                                                          {0x40006C00, "BKP"},
                                                          {0x40012400, "ADC1"},
                                                          {0x40012800, "ADC2"},
                                                          {0x40012C00, "TIM1"},
                                                          {0x40013000, "SPI1"},
                                                          {0x40020000, "DMA1"},
                                                          {0x40023000, "CRC"},
                                                          {0xE0000000, "ITM"},
                                                          {0xE0001000, "DWT"}});

}  // namespace

Peripherals::Peripherals(Chip& chip, KeptOverReset& lasting)
    : clocks{chip, lasting.reset_flags, lasting.crystal},
      flash{chip, lasting.flash},
      can{chip, clocks, pins, lasting.bus_bitrate, lasting.tickets},
      usarts{Usart{chip, clocks, pins, 1, lasting.serial},
             Usart{chip, clocks, pins, 2, lasting.serial},
             Usart{chip, clocks, pins, 3, lasting.serial}},
      watchdog{chip},
      system{chip},
      chip_{chip},
      flash_size_{lasting.flash.size()},
      core_hz_{clocks.core_hz()} {}

Peripherals::Block Peripherals::block_at(std::uint32_t address) {
    if (address >> 12 == 0xE000E) return {"the core's", &system, 0xE000E000};
    const std::uint32_t base = address & ~0x3FFU;
    switch (base) {
    case 0x40003000: return {"IWDG", &watchdog, base};
    case 0x40004400: return {"USART2", &usarts[1], base, Gate::usart2};
    case 0x40004800: return {"USART3", &usarts[2], base, Gate::usart3};
    case 0x40006400: return {"CAN", &can, base, Gate::can};
    case 0x40007000: return {"PWR", &power_, base};
    case 0x40010400: return {"EXTI", &exti_, base};
    case 0xE0042000: return {"DBGMCU", &debug_, base};
    case 0x40010000: return {"AFIO", &pins, base, Gate::afio};
    case 0x40010800: return {"GPIOA", &pins.port('A'), base, Gate::gpio_a};
    case 0x40010C00: return {"GPIOB", &pins.port('B'), base, Gate::gpio_b};
    case 0x40011000: return {"GPIOC", &pins.port('C'), base, Gate::gpio_c};
    case 0x40011400: return {"GPIOD", &pins.port('D'), base, Gate::gpio_d};
    case 0x40013800: return {"USART1", usarts.data(), base, Gate::usart1};
    case 0x40021000: return {"RCC", &clocks, base};
    case 0x40022000: return {"FLASH", &flash, base};
    default: break;
    }
    const auto* named =
        std::ranges::find(unmodelled_blocks, base, [](const auto& block) { return block.first; });
    return {named != unmodelled_blocks.end() ? named->second : "an unknown", nullptr, base};
}

bool Peripherals::clocked(const Block& block) {
    if (!block.gate || clocks.enabled(*block.gate)) return true;
    chip_.note(fmt::format(
        "{} has no clock, so it reads as 0 and ignores writes; set its bit in RCC_APB{}ENR",
        block.name, *block.gate < Gate::afio ? 1 : 2));
    return false;
}

/// The size of the flash, and the unique ID.
std::optional<std::uint32_t> Peripherals::signature(std::uint32_t address) const {
    if (address == 0x1FFFF7E0) return 0xFFFF0000 | flash_size_ / 1024;
    if (address >= 0x1FFFF7E8 && address <= 0x1FFFF7F0) return address * 2654435761U;
    return std::nullopt;
}

void Peripherals::not_modelled(const Block& block, const std::string& access,
                               std::uint32_t address) {
    chip_.not_modelled(fmt::format("the {} {} register at 0x{:08X}", access, block.name, address));
}

std::uint32_t Peripherals::load(std::uint32_t address, unsigned size) {
    const Block block = block_at(address);
    if (!clocked(block)) return 0;
    const std::optional<std::uint32_t> word =
        block.registers != nullptr ? block.registers->read((address & ~3U) - block.base)
                                   : signature(address & ~3U);
    if (!word) not_modelled(block, "read of", address);
    return word.value_or(0) >> address % 4 * 8 & 0xFFFFFFFFU >> (32 - 8 * size);
}

void Peripherals::store(std::uint32_t address, unsigned size, std::uint32_t value) {
    const Block block = block_at(address);
    if (!clocked(block)) return;
    const std::uint32_t offset = (address & ~3U) - block.base;
    if (size < 4) {
        // The APB bridges make a word of a narrower write by repeating it.
        const std::uint32_t mask = 0xFFFFFFFFU >> (32 - 8 * size);
        const unsigned shift = address % 4 * 8;
        const bool merges = block.registers == &clocks ||
                            (block.registers == &system && SystemControl::holds_priorities(offset));
        value = merges ? (load(address & ~3U, 4) & ~(mask << shift)) | (value & mask) << shift
                       : (value & mask) * (0xFFFFFFFFU / mask);
        if (block.gate >= Gate::usart2 && block.registers != &can) value &= 0xFFFF;
    }
    if (block.registers == nullptr || !block.registers->write(offset, value))
        return not_modelled(block, fmt::format("write of 0x{:X} to", value), address);
    if (block.registers == &clocks || block.registers == &flash) clocks_written();
}

void Peripherals::clocks_written() {
    const unsigned needed = (clocks.system_hz() - 1) / 24'000'000;
    if (flash.wait_states() < needed) {
        chip_.fail(fmt::format(
            "the flash has {} wait states, and needs {} at {} MHz; set LATENCY in FLASH_ACR first",
            flash.wait_states(), needed, clocks.system_hz() / 1e6));
    }
    if (flash.busy_until() > chip_.now() && !clocks.internal_oscillator_on())
        chip_.fail("the flash cannot be erased or written while HSI is off");
    if (std::exchange(core_hz_, clocks.core_hz()) != clocks.core_hz())
        system.set_core_clock(core_hz_);
    if (clocks.in_reset(Gate::can)) can.reset();
    if (clocks.in_reset(Gate::usart1)) usarts[0].reset();
    if (clocks.in_reset(Gate::usart2)) usarts[1].reset();
    if (clocks.in_reset(Gate::usart3)) usarts[2].reset();
}

Time Peripherals::next_event() const {
    return std::min({clocks.next_event(), can.next_event(), usarts[0].next_event(),
                     usarts[1].next_event(), usarts[2].next_event(), watchdog.bites_at(),
                     system.next_event()});
}

void Peripherals::advance() {
    if (clocks.next_event() <= chip_.now()) {
        clocks.advance();
        clocks_written();
    }
    can.advance();
    for (Usart& usart : usarts) {
        if (usart.next_event() != never) usart.advance();
    }
    system.advance();
}

void Peripherals::update_lines() {
    std::uint64_t lines = std::uint64_t{can.interrupts()} << first_can_irq;
    for (unsigned i = 0; i < usarts.size(); ++i)
        lines |= static_cast<std::uint64_t>(usarts[i].interrupts()) << (first_usart_irq + i);
    system.set_lines(lines);

    if (system.unheeded_lines() == 0) {
        unheeded_since_ = never;
        return;
    }
    unheeded_since_ = std::min(unheeded_since_, chip_.now());
    if (chip_.now() - unheeded_since_ < forgotten_after) return;
    unheeded_since_ = never;
    const auto irq = static_cast<unsigned>(std::countr_zero(system.unheeded_lines()));
    chip_.note_state(fmt::format("the interrupt {} (IRQ {}) is raised, but not enabled in the NVIC",
                                 irq < first_usart_irq
                                     ? irq_names.at(irq - first_can_irq)
                                     : fmt::format("USART{}", irq - first_usart_irq + 1),
                                 irq));
}

}  // namespace liftbench::emulator
