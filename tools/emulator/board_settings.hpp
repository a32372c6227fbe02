#pragma once

#include <filesystem>
#include <vector>

#include <liftbench/firmware/board/identity.hpp>

#include "emulator/chip/flash_memory.hpp"
#include "emulator/chip/peripheral_bus.hpp"
#include "emulator/chip/serial_line.hpp"

namespace liftbench::emulator {

struct BoardSettings {
    /// The model, the node's number, and the rates of the bus and of the serial line's far end.
    board::Identity identity;
    /// Messages name the function at fault if one of these has it. The first is the image's own.
    std::vector<std::filesystem::path> symbol_files;

    std::uint32_t ram_size = 20 * 1024;
    unsigned pin_count = 64;
    std::uint32_t oscillator_hz = 8'000'000;
    Pin can_receive;  ///< where the transceiver is, if that is known
    SerialLine::Use serial_use = SerialLine::Use::fixed;
    std::vector<MemoryRange> ranges;

    /// The chip starts from this vector table, as if a bootloader had passed it on.
    std::uint32_t vector_table = flash_address;
    bool runs_fault_handlers = false;
    bool skips_loops = true;
};

}  // namespace liftbench::emulator
