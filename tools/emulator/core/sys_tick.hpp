#pragma once

#include "emulator/core/system_control.hpp"

namespace liftbench::emulator {

/// The core's timer, at its offsets from 0xE000E010. Its other clock is an eighth of the core's.
class SysTick final : public Peripheral {
public:
    SysTick(Chip& chip, SystemControl& system, std::uint32_t calibration);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    void was_read(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    std::uint32_t widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) override {
        return merged(reg(byte_offset), byte_offset, size, value);
    }
    Time reads_same_until(std::uint32_t offset) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;

private:
    Ticks divider() const;
    std::uint32_t count() const;
    void count_down_from(std::uint32_t value, Ticks start);

    SystemControl& system_;
    Ticks reloads_at_ = 0;
    Ticks zero_at_ = no_tick;
};

}  // namespace liftbench::emulator
