#pragma once

#include <functional>

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator::stm32g4 {

/// The PWR block. The supply never sags, so its voltage detectors stay quiet.
class PowerControl final : public Peripheral, private Pins::Listener {
public:
    PowerControl(Chip& chip, Pins& pins, std::function<void()> on_change);

    std::optional<std::uint32_t> peek(std::uint32_t offset) override;
    bool write(std::uint32_t offset, std::uint32_t value) override;
    void reset() override;
    void lose_power() override;

    /// True, or else warns that `what` is in the backup domain.
    bool may_write_backup(const std::string& what) const;

    bool in_low_range() const;
    bool boosts() const;

    /// Whether deep sleep is standby or shutdown mode, which only a reset ends.
    bool chooses_standby() const;
    void enter_standby();
    /// Says whether the RTC has a flag whose interrupt is enabled.
    void set_internal_wake(bool on);

private:
    void pin_changed(Pin changed_pin, bool high) override;
    bool pin_is_active(unsigned index) const;
    void wake_if_due();

    Pins& pins_;
    std::function<void()> on_change_;
    bool in_standby_ = false;
    bool internal_wake_ = false;
};

}  // namespace liftbench::emulator::stm32g4
