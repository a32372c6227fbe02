#include "emulator/stm32g4/power_control.hpp"

#include <utility>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace pwr {
constexpr std::uint32_t cr1 = 0x00, cr3 = 0x08, cr4 = 0x0C, sr1 = 0x10, sr2 = 0x14, scr = 0x18;
constexpr std::uint32_t first_pull = 0x20, last_pull = 0x54, cr5 = 0x80;
constexpr std::array<Register, 8> registers{{{cr1, 0x470F, 0x200},
                                             {0x04, 0xCF},
                                             {cr3, 0xE51F, 0x8000},
                                             {cr4, 0x31F},
                                             {sr1},
                                             {sr2},
                                             {scr},
                                             {cr5, 0x100, 0x100}}};
constexpr unsigned dbp = 8, lpr = 14, rrs = 8, eiwul = 15, sbf = 8, wufi = 15, r1mode = 8;
constexpr std::uint32_t standby = 3, wake_flags = 0x1F, low_power_regulator = 0x300;
constexpr std::array<Pin, 5> wake_pins{{{'A', 0}, {'C', 13}, {'E', 6}, {'A', 2}, {'C', 5}}};
}  // namespace pwr

}  // namespace

PowerControl::PowerControl(Chip& chip, Pins& pins, std::function<void()> on_change)
    : Peripheral{chip, pwr::registers}, pins_{pins}, on_change_{std::move(on_change)} {
    for (std::uint32_t offset = pwr::first_pull; offset <= pwr::last_pull; offset += 4)
        add_register({offset, 0xFFFF});
    pins.add_listener(*this);
}

std::optional<std::uint32_t> PowerControl::peek(std::uint32_t offset) {
    if (offset == pwr::sr1) return reg(offset) | as_bit(internal_wake_, pwr::wufi);
    if (offset == pwr::sr2) return has_bit(reg(pwr::cr1), pwr::lpr) ? pwr::low_power_regulator : 0;
    return Peripheral::peek(offset);
}

bool PowerControl::write(std::uint32_t offset, std::uint32_t value) {
    const std::uint32_t enabled_before = reg(pwr::cr3);
    if (!keep(offset, value)) return false;
    if (offset == pwr::scr) reg(pwr::sr1) &= ~value;
    for (unsigned index = 0; index < pwr::wake_pins.size(); ++index)
        reg(pwr::sr1) |= as_bit(!has_bit(enabled_before, index) && pin_is_active(index), index);
    if (offset == pwr::cr1 || offset == pwr::cr5) on_change_();
    return true;
}

// What says how to wake, and why the chip woke, outlasts standby mode. The flags outlast any reset.
void PowerControl::reset() {
    const std::array kept{reg(pwr::cr3), reg(pwr::cr4), reg(pwr::sr1)};
    reset_registers();
    reg(pwr::sr1) = kept[2];
    if (!std::exchange(in_standby_, false)) return;
    reg(pwr::cr3) = kept[0];
    reg(pwr::cr4) = kept[1];
}

void PowerControl::lose_power() {
    reset_registers();
    in_standby_ = internal_wake_ = false;
}

bool PowerControl::may_write_backup(const std::string& what) const {
    const bool may = has_bit(reg(pwr::cr1), pwr::dbp);
    if (!may) chip_.note(what + " ignores writes until DBP is set in PWR_CR1");
    return may;
}

bool PowerControl::in_low_range() const { return (reg(pwr::cr1) >> 9 & 3) == 2; }
bool PowerControl::boosts() const { return !has_bit(reg(pwr::cr5), pwr::r1mode); }
bool PowerControl::chooses_standby() const { return (reg(pwr::cr1) & 7) >= pwr::standby; }

void PowerControl::enter_standby() {
    if (has_bit(reg(pwr::cr3), pwr::rrs)) return chip_.not_modelled("SRAM2 kept in standby mode");
    in_standby_ = true;
    reg(pwr::sr1) |= as_bit((reg(pwr::cr1) & 7) == pwr::standby, pwr::sbf);
    wake_if_due();
}

void PowerControl::set_internal_wake(bool on) {
    internal_wake_ = on;
    wake_if_due();
}

// A pin that nothing drives wakes nothing.
bool PowerControl::pin_is_active(unsigned index) const {
    const Pin wake_pin = pwr::wake_pins.at(index);
    return has_bit(reg(pwr::cr3), index) && !pins_.floats(wake_pin) &&
           (pins_.volts(wake_pin) > Pins::supply_volts / 2) != has_bit(reg(pwr::cr4), index);
}

void PowerControl::pin_changed(Pin changed_pin, bool /*high*/) {
    for (unsigned index = 0; index < pwr::wake_pins.size(); ++index) {
        if (pwr::wake_pins[index] != changed_pin || !pin_is_active(index)) continue;
        reg(pwr::sr1) |= 1U << index;
        wake_if_due();
    }
}

void PowerControl::wake_if_due() {
    if (in_standby_ && ((reg(pwr::sr1) & pwr::wake_flags) != 0 ||
                        (internal_wake_ && has_bit(reg(pwr::cr3), pwr::eiwul))))
        chip_.request_reset(Reset::standby);
}

}  // namespace liftbench::emulator::stm32g4
