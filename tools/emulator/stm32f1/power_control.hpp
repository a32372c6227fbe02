#pragma once

#include <utility>

#include "emulator/chip/pins.hpp"

namespace liftbench::emulator::stm32f1 {

/// The PWR block. The supply never sags, so its voltage detector stays quiet.
class PowerControl final : public Peripheral, private Pins::Listener {
public:
    PowerControl(Chip& chip, Pins& pins) : Peripheral{chip, registers}, pins_{pins} {
        pins.add_listener(*this);
    }

    bool write(std::uint32_t offset, std::uint32_t value) override {
        const bool had_pin = has_bit(reg(csr), ewup);
        if (offset == cr) reg(csr) &= ~(value >> 2 & (wuf | sbf));
        if (!keep(offset, value)) return false;
        // The pin is pulled down from then on, so only a driven one counts as high.
        if (!had_pin && has_bit(reg(csr), ewup) && pins_.volts(wake_pin) > Pins::supply_volts / 2)
            wake();
        return true;
    }

    void reset() override {
        const std::uint32_t flags = reg(csr) & (wuf | sbf);
        lose_power();
        reg(csr) = flags;
    }

    void lose_power() override {
        reset_registers();
        in_standby_ = false;
    }

    /// True, or else warns that `what` is in the backup domain.
    bool may_write_backup(const std::string& what) const {
        if (!has_bit(reg(cr), dbp)) chip_.note(what + " ignores writes until DBP is set in PWR_CR");
        return has_bit(reg(cr), dbp);
    }

    bool chooses_standby() const { return has_bit(reg(cr), pdds); }

    void enter_standby() {
        in_standby_ = true;
        reg(csr) |= sbf;
        if ((reg(csr) & wuf) != 0) wake();
    }

    /// The RTC's alarm, or the WKUP pin.
    void wake() {
        reg(csr) |= wuf;
        if (std::exchange(in_standby_, false)) chip_.request_reset(Reset::standby);
    }

private:
    static constexpr std::uint32_t cr = 0x0, csr = 0x4;
    static constexpr std::array<Register, 2> registers{{{cr, 0x1F3}, {csr, 0x100}}};
    static constexpr unsigned pdds = 1, dbp = 8, ewup = 8;
    static constexpr std::uint32_t wuf = 1, sbf = 2;
    static constexpr Pin wake_pin{'A', 0};

    void pin_changed(Pin changed_pin, bool high) override {
        if (changed_pin == wake_pin && high && has_bit(reg(csr), ewup) && pins_.volts(wake_pin) > 0)
            wake();
    }

    Pins& pins_;
    bool in_standby_ = false;
};

}  // namespace liftbench::emulator::stm32f1
