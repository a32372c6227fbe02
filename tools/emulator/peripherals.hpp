#pragma once

#include "bxcan.hpp"
#include "flash_memory.hpp"
#include "system_control.hpp"
#include "usart.hpp"
#include "watchdog.hpp"

namespace liftbench::emulator {

/// What of a board outlives a reset.
struct KeptOverReset {
    std::span<std::uint8_t> flash;
    bool crystal = false;
    std::uint32_t bus_bitrate = 0;
    SerialLine serial;
    std::uint32_t reset_flags = 0;
    std::uint32_t tickets = 0;
};

/// All of the chip's registers, from one reset to the next, and where each block lies.
class Peripherals {
public:
    Peripherals(Chip& chip, KeptOverReset& lasting);

    std::uint32_t load(std::uint32_t address, unsigned size);
    void store(std::uint32_t address, unsigned size, std::uint32_t value);

    Time next_event() const;
    void advance();

    /// Passes the interrupt lines on to the NVIC.
    void update_lines();

    ClockTree clocks;
    FlashMemory flash;
    Pins pins;
    BxCan can;
    std::array<Usart, 3> usarts;
    Watchdog watchdog;
    SystemControl system;

private:
    struct Block {
        const char* name = "";
        Peripheral* registers = nullptr;
        std::uint32_t base = 0;
        std::optional<Gate> gate;
    };

    Block block_at(std::uint32_t address);
    bool clocked(const Block& block);
    std::optional<std::uint32_t> signature(std::uint32_t address) const;
    void not_modelled(const Block& block, const std::string& access, std::uint32_t address);
    void clocks_written();

    PlainRegisters<2> power_;
    PlainRegisters<4> exti_;   // only its masks and edges
    PlainRegisters<2> debug_;  // its ID reads 0 without a debugger
    Chip& chip_;
    std::size_t flash_size_;
    std::uint32_t core_hz_;
    Time unheeded_since_ = never;
};

}  // namespace liftbench::emulator
