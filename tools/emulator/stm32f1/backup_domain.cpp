#include "emulator/stm32f1/backup_domain.hpp"

#include <algorithm>
#include <utility>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace bkp {
constexpr std::uint32_t dr1 = 0x04, rtccr = 0x2C, cr = 0x30, csr = 0x34, dr11 = 0x40;
constexpr std::array<Register, 3> registers{{{rtccr, 0x3FF}, {cr, 3}, {csr, 4}}};
constexpr unsigned tpe = 0;
}  // namespace bkp

namespace rtc {
constexpr std::uint32_t crh = 0x00, crl = 0x04, prlh = 0x08, prll = 0x0C, divh = 0x10, divl = 0x14;
constexpr std::uint32_t cnth = 0x18, cntl = 0x1C, alrh = 0x20, alrl = 0x24;
constexpr std::uint32_t secf = 0x01, alrf = 0x02, owf = 0x04, rsf = 0x08, cnf = 0x10, rtoff = 0x20;
constexpr std::array<Register, 10> registers{{{crh, 7},
                                              {crl, cnf, rtoff},
                                              {prlh, 0xF},
                                              {prll, 0xFFFF, 0x8000},
                                              {divh},
                                              {divl},
                                              {cnth, 0xFFFF},
                                              {cntl, 0xFFFF},
                                              {alrh, 0xFFFF, 0xFFFF},
                                              {alrl, 0xFFFF, 0xFFFF}}};
constexpr Ticks write_ticks = 3;
}  // namespace rtc

}  // namespace

BackupRegisters::BackupRegisters(Chip& chip, const PowerControl& power, unsigned count)
    : Peripheral{chip, bkp::registers}, power_{power} {
    for (std::uint32_t i = 0; i < count; ++i)
        add_register({i < 10 ? bkp::dr1 + 4 * i : bkp::dr11 + 4 * (i - 10), 0xFFFF});
}

bool BackupRegisters::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    if (power_.may_write_backup("BKP")) keep(offset, value);
    return !has_bit(reg(bkp::cr), bkp::tpe);
}

RealTimeClock::RealTimeClock(Chip& chip, const PowerControl& power, std::function<void()> on_alarm)
    : Peripheral{chip, rtc::registers}, power_{power}, on_alarm_{std::move(on_alarm)} {}

// Only the two control registers are outside the backup domain.
void RealTimeClock::reset() {
    reg(rtc::crh) = 0;
    reg(rtc::crl) = rtc::rtoff;
    synchronised_at_ = ticks() + 1;
    written_at_ = no_tick;
    configured_ = false;
}

void RealTimeClock::lose_power() {
    reset_registers();
    reset();
    second_at_ = ticks() + pair_at(rtc::prlh) + 1;
}

std::optional<std::uint32_t> RealTimeClock::peek(std::uint32_t offset) {
    if (offset != rtc::divh && offset != rtc::divl) return Peripheral::peek(offset);
    const auto left = static_cast<std::uint32_t>(second_at_ - ticks() - 1);
    return offset == rtc::divh ? left >> 16 : left & 0xFFFF;
}

Time RealTimeClock::reads_same_until(std::uint32_t offset) {
    return offset == rtc::divh || offset == rtc::divl ? clock().time_of(ticks() + 1) : never;
}

bool RealTimeClock::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    if (!power_.may_write_backup("the RTC")) return true;
    if (offset == rtc::crl) {
        write_flags(value);
    } else if (offset == rtc::crh) {
        keep(offset, value);
    } else if ((reg(rtc::crl) & rtc::cnf) == 0) {
        chip_.note("the RTC's counter, prescaler and alarm ignore writes without CNF in RTC_CRL");
    } else {
        keep(offset, value);
        configured_ = true;
        if (offset < rtc::alrh) second_at_ = ticks() + pair_at(rtc::prlh) + 1;
    }
    return true;
}

void RealTimeClock::write_flags(std::uint32_t value) {
    reg(rtc::crl) &= value | ~(rtc::secf | rtc::alrf | rtc::owf | rtc::rsf);
    keep(rtc::crl, value);
    if ((reg(rtc::crl) & rtc::rsf) == 0) synchronised_at_ = std::min(synchronised_at_, ticks() + 1);
    if ((value & rtc::cnf) != 0 || !std::exchange(configured_, false)) return;
    reg(rtc::crl) &= ~rtc::rtoff;
    written_at_ = ticks() + rtc::write_ticks;
}

Time RealTimeClock::next_event() const {
    return clock().time_of(std::min({second_at_, synchronised_at_, written_at_}));
}

void RealTimeClock::advance() {
    const Ticks now = ticks();
    for (const auto& [due, flag] :
         {std::pair{&synchronised_at_, rtc::rsf}, std::pair{&written_at_, rtc::rtoff}}) {
        if (*due > now) continue;
        *due = no_tick;
        reg(rtc::crl) |= flag;
    }
    if (second_at_ <= now) count_second();
}

// The alarm comes as the counter leaves the alarm's value.
void RealTimeClock::count_second() {
    second_at_ += pair_at(rtc::prlh) + 1;
    const bool alarm = pair_at(rtc::cnth) == pair_at(rtc::alrh);
    const std::uint32_t count = pair_at(rtc::cnth) + 1;
    reg(rtc::cnth) = count >> 16;
    reg(rtc::cntl) = count & 0xFFFF;
    reg(rtc::crl) |= rtc::secf | (alarm ? rtc::alrf : 0) | (count == 0 ? rtc::owf : 0);
    if (alarm) on_alarm_();
}

std::uint32_t RealTimeClock::interrupts() const {
    return as_bit((reg(rtc::crl) & reg(rtc::crh)) != 0, 0);
}

}  // namespace liftbench::emulator::stm32f1
