#pragma once

#include "emulator/chip/flash_memory.hpp"
#include "emulator/stm32g4/clock_tree.hpp"

namespace liftbench::emulator::stm32g4 {

/// The flash's controller, with two banks. The option bytes cannot be changed.
class FlashController final : public Peripheral {
public:
    FlashController(Chip& chip, FlashMemory& flash, const ClockTree& clocks,
                    const PowerControl& power);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;

    /// The core has stored to an address in flash.
    void store(std::uint32_t address, unsigned size, std::uint32_t value);
    /// The core has read cells whose ECC is wrong. True if that raises the NMI.
    bool flag_ecc_error(std::uint32_t address);

    /// Stops the chip if the flash cannot keep up with the core.
    void check_clocks();

private:
    struct FirstWord {
        std::uint32_t address, value;
    };

    void write_key(std::uint32_t offset, std::uint32_t value);
    void write_control(std::uint32_t value);
    void program(FirstWord first, std::uint32_t second);
    bool may_begin();
    std::span<std::uint8_t> begin(const FlashOperation& operation, Duration takes);
    void refuse(unsigned flag, const std::string& why);

    FlashMemory& flash_;
    const ClockTree& clocks_;
    const PowerControl& power_;
    std::optional<std::uint32_t> half_unlocked_;  // the key register that has had its first key
    std::optional<FirstWord> first_word_;
};

}  // namespace liftbench::emulator::stm32g4
