#pragma once

#include "emulator/chip/peripheral.hpp"

namespace liftbench::emulator {

/// The IWDG, at the fastest that its oscillator may run.
class IndependentWatchdog final : public Peripheral {
public:
    IndependentWatchdog(Chip& chip, std::int64_t oscillator_hz, bool has_window);

    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void repeat_write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override { return bites_at_; }
    void advance() override;

private:
    void count_from(std::uint32_t value);
    Duration time_for(std::uint32_t counts) const;
    bool window_is_set() const;

    std::int64_t oscillator_hz_;
    bool unlocked_ = false;
    Time bites_at_ = never;
};

/// The WWDG. Its counter runs whether or not it may reset the chip.
class WindowWatchdog final : public Peripheral {
public:
    /// `prescaler` has the bits of WDGTB in CFR.
    WindowWatchdog(Chip& chip, std::uint32_t prescaler);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    Time reads_same_until(std::uint32_t offset) override;
    Time ignores_until(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;

    Time next_event() const override;
    void advance() override;
    std::uint32_t interrupts() const override;

private:
    bool active() const;
    std::uint32_t count() const;
    Ticks step() const;

    std::uint32_t prescaler_;
    Ticks counted_until_ = 0;  // the tick of the counter's last step
};

}  // namespace liftbench::emulator
