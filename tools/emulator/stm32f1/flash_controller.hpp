#pragma once

#include "emulator/chip/flash_memory.hpp"
#include "emulator/stm32f1/clock_tree.hpp"

namespace liftbench::emulator::stm32f1 {

/// The flash's controller, by PM0075. Flash beyond 512 KB is a second bank with registers of its
/// own, but here only one of them works at a time. The option bytes cannot be changed.
class FlashController final : public Peripheral {
public:
    FlashController(Chip& chip, FlashMemory& flash, const ClockTree& clocks);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override { return busy_bank_ ? flash_.busy_until() : never; }
    void advance() override;
    std::uint32_t interrupts() const override;

    /// The core has stored to an address in flash.
    void store(std::uint32_t address, unsigned size, std::uint32_t value);

    /// Stops the chip if the flash cannot work with the present clocks.
    void check_clocks();

private:
    // A bank is named by the offset of its registers from those of the first.
    static std::uint32_t bank_of(std::uint32_t address);
    void write_key(std::uint32_t bank, std::uint32_t value);
    void write_control(std::uint32_t bank, std::uint32_t value);
    std::span<std::uint8_t> begin(const FlashOperation& operation, Duration takes);

    FlashMemory& flash_;
    const ClockTree& clocks_;
    std::optional<std::uint32_t> half_unlocked_bank_;
    std::optional<std::uint32_t> busy_bank_;
};

}  // namespace liftbench::emulator::stm32f1
