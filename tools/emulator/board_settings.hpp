#pragma once

#include <filesystem>
#include <vector>

#include <liftbench/bench/images/image.hpp>

#include "emulator/chip/can_controller.hpp"
#include "emulator/chip/flash_memory.hpp"
#include "emulator/chip/peripheral_bus.hpp"
#include "emulator/chip/serial_line.hpp"

namespace liftbench::emulator {

struct BoardSettings {
    /// The model, the node's number, and the baud rate of the serial line's far end.
    board::Identity identity;
    /// Messages name the function at fault if one of these has it. The first is the image's own.
    std::vector<std::filesystem::path> symbol_files;

    // With 0, these three are as the board comes.
    std::uint32_t ram_size = 0;
    unsigned pin_count = 0;
    std::uint32_t oscillator_hz = 0;

    std::vector<CanBus> buses{{{identity.bitrate}}};  ///< by controller
    SerialLine::Use serial_use = SerialLine::Use::fixed;
    std::vector<MemoryRange> ranges;

    /// The chip starts from this vector table, as if a bootloader had passed it on.
    std::uint32_t vector_table = flash_address;
    bool runs_fault_handlers = false;
    bool skips_loops = true;

    board::Family family() const { return family_of(identity.model); }
    const bench::BoardFacts& facts() const { return bench::facts_of(identity.model); }
    std::uint32_t ram_bytes() const { return ram_size != 0 ? ram_size : facts().ram_size; }
    unsigned package() const { return pin_count != 0 ? pin_count : facts().pin_count; }
    std::uint32_t external_hz() const {
        return oscillator_hz != 0 ? oscillator_hz : facts().oscillator_hz;
    }
    CanBus bus_of(std::size_t controller) const {
        return controller < buses.size() ? buses[controller] : CanBus{};
    }
};

}  // namespace liftbench::emulator
