#include "emulator/stm32g4/backup_domain.hpp"

#include <chrono>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace tamp {
constexpr std::uint32_t cr1 = 0x00, first_backup = 0x100, backup_count = 32, pin_tampers = 7;
constexpr std::array<Register, 7> registers{{{cr1, 0x3C0007, 0xFFFF0000},
                                             {0x04, 0x7070007},
                                             {0x0C, 0xFF},
                                             {0x2C, 0x3C0007},
                                             {0x30},
                                             {0x34},
                                             {0x3C}}};
}  // namespace tamp

namespace rtc {
constexpr std::uint32_t tr = 0x00, dr = 0x04, ssr = 0x08, icsr = 0x0C, prer = 0x10, wutr = 0x14;
constexpr std::uint32_t cr = 0x18, wpr = 0x24, alrmar = 0x40, alrmassr = 0x44, alrmbr = 0x48;
constexpr std::uint32_t shiftr = 0x2C, alrmbssr = 0x4C, sr = 0x50, misr = 0x54, scr = 0x5C;
constexpr std::array<Register, 20> registers{{{tr, 0x7F7F7F},
                                              {dr, 0xFFFF3F, 0x2101},
                                              {ssr},
                                              {icsr, 0x80},
                                              {prer, 0x7F7FFF, 0x7F00FF},
                                              {wutr, 0xFFFF, 0xFFFF},
                                              {cr, 0xE7FFFF7F},
                                              {wpr},
                                              {0x28, 0xE1FF},
                                              {shiftr},
                                              {0x30},
                                              {0x34},
                                              {0x38},
                                              {alrmar, ~0U},
                                              {alrmassr, 0xF007FFF},
                                              {alrmbr, ~0U},
                                              {alrmbssr, 0xF007FFF},
                                              {sr},
                                              {misr},
                                              {scr}}};
constexpr unsigned inits = 4, rsf = 5, initf = 6, init = 7, fmt = 6, pm = 22, wdsel = 30;

// The two alarms and the wake-up timer have their bits in this order, from these places of CR.
constexpr unsigned enables = 8, interrupt_enables = 12, wake_up = 2;
constexpr std::uint32_t stamps_or_summer_time = 0x30800, alarm_flags = 3;
constexpr unsigned alarm_line = 17, wake_up_line = 20;

constexpr std::uint32_t from_bcd(std::uint32_t bcd) { return bcd / 16 * 10 + bcd % 16; }
constexpr std::uint32_t to_bcd(std::uint32_t number) { return number / 10 * 16 + number % 10; }
}  // namespace rtc

}  // namespace

BackupRegisters::BackupRegisters(Chip& chip, const PowerControl& power)
    : Peripheral{chip, tamp::registers}, power_{power} {
    for (std::uint32_t i = 0; i < tamp::backup_count; ++i)
        add_register({tamp::first_backup + 4 * i, ~0U});
}

bool BackupRegisters::write(std::uint32_t offset, std::uint32_t value) {
    if (has_register(offset) && power_.may_write_backup("TAMP")) keep(offset, value);
    return has_register(offset) && (reg(tamp::cr1) & tamp::pin_tampers) == 0;
}

RealTimeClock::RealTimeClock(Chip& chip, PowerControl& power, Exti& exti)
    : Peripheral{chip, rtc::registers}, power_{power}, exti_{exti} {}

void RealTimeClock::lose_power() {
    reset_registers();
    keys_ = 0;
    second_at_ = ticks() + ticks_in_a_second();
    wakes_at_ = no_tick;
    power_.set_internal_wake(false);
}

Ticks RealTimeClock::ticks_in_a_step() const { return Ticks{reg(rtc::prer) >> 16} + 1; }

Ticks RealTimeClock::ticks_in_a_second() const {
    return ticks_in_a_step() * ((reg(rtc::prer) & 0x7FFF) + 1);
}

Ticks RealTimeClock::wake_up_period() const {
    const std::uint32_t choice = reg(rtc::cr) & 7;
    const Ticks counts = Ticks{reg(rtc::wutr)} + 1 + (choice >= 6 ? 0x10000 : 0);
    return counts * (choice < 4 ? 16 >> choice : ticks_in_a_second());
}

std::uint32_t RealTimeClock::raised() const {
    return reg(rtc::sr) & reg(rtc::cr) >> rtc::interrupt_enables;
}

// An alarm or the wake-up timer may be written while it is off.
std::optional<std::uint32_t> RealTimeClock::peek(std::uint32_t offset) {
    const bool runs = clock().hz() != 0;
    const bool initialises = has_bit(reg(rtc::icsr), rtc::init);
    switch (offset) {
    case rtc::icsr:
        return reg(offset) | (~reg(rtc::cr) >> rtc::enables & 7) |
               as_bit(reg(rtc::dr) >> 16 != 0, rtc::inits) |
               as_bit(runs && !initialises, rtc::rsf) | as_bit(runs && initialises, rtc::initf);
    case rtc::ssr:
        if (!runs || initialises) return 0;
        return static_cast<std::uint32_t>((second_at_ - ticks() - 1) / ticks_in_a_step());
    case rtc::misr: return raised();
    default: return Peripheral::peek(offset);
    }
}

Time RealTimeClock::reads_same_until(std::uint32_t offset) {
    return offset == rtc::ssr ? clock().time_of(ticks() + 1) : never;
}

bool RealTimeClock::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset) || (offset == rtc::shiftr && value != 0)) return false;
    if (!power_.may_write_backup("the RTC")) return true;
    const std::uint32_t raised_before = raised();
    if (offset == rtc::wpr) {
        keys_ = keys_ > 0 && value == 0x53 ? 2 : as_bit(value == 0xCA, 0);
    } else if (offset == rtc::scr) {
        reg(rtc::sr) &= ~value;
    } else if (never_if_held(offset, value) != never) {
        configure(offset, value);
    }
    tell_of_flags(raised_before);
    return (reg(rtc::cr) & rtc::stamps_or_summer_time) == 0 &&
           (reg(rtc::alrmassr) | reg(rtc::alrmbssr)) >> 24 == 0;
}

void RealTimeClock::configure(std::uint32_t offset, std::uint32_t value) {
    if (keys_ < 2) return chip_.note("the RTC ignores writes until RTC_WPR has had both keys");
    if ((offset <= rtc::dr || offset == rtc::prer) && !has_bit(reg(rtc::icsr), rtc::init))
        return chip_.note(
            "the RTC's calendar and prescaler ignore writes without INIT in RTC_ICSR");
    keep(offset, value);
    if (offset == rtc::icsr)
        second_at_ = has_bit(value, rtc::init) ? no_tick : ticks() + ticks_in_a_second();
    if (!has_bit(reg(rtc::cr), rtc::enables + rtc::wake_up)) {
        wakes_at_ = no_tick;
    } else if (wakes_at_ == no_tick) {
        wakes_at_ = ticks() + wake_up_period();
    }
}

void RealTimeClock::advance() {
    const std::uint32_t raised_before = raised();
    if (wakes_at_ <= ticks()) {
        wakes_at_ += wake_up_period();
        reg(rtc::sr) |= 1U << rtc::wake_up;
    }
    if (second_at_ <= ticks()) {
        second_at_ += ticks_in_a_second();
        count_second();
        reg(rtc::sr) |= (as_bit(alarm_matches(reg(rtc::alrmar)), 0) |
                         as_bit(alarm_matches(reg(rtc::alrmbr)), 1)) &
                        reg(rtc::cr) >> rtc::enables;
    }
    tell_of_flags(raised_before);
}

void RealTimeClock::count_second() {
    std::uint32_t& time = reg(rtc::tr);
    const bool twelve_hours = has_bit(reg(rtc::cr), rtc::fmt);
    std::uint32_t hour = rtc::from_bcd(time >> 16 & 0x3F);
    if (twelve_hours) hour = hour % 12 + (has_bit(time, rtc::pm) ? 12 : 0);
    const std::uint32_t seconds =
        (hour * 3600 + rtc::from_bcd(time >> 8 & 0x7F) * 60 + rtc::from_bcd(time & 0x7F) + 1) %
        86400;
    hour = seconds / 3600;
    time = as_bit(twelve_hours && hour >= 12, rtc::pm) |
           rtc::to_bcd(twelve_hours ? (hour + 11) % 12 + 1 : hour) << 16 |
           rtc::to_bcd(seconds / 60 % 60) << 8 | rtc::to_bcd(seconds % 60);
    if (seconds == 0) count_day();
}

void RealTimeClock::count_day() {
    using namespace std::chrono;
    std::uint32_t& date = reg(rtc::dr);
    const year_month_day today{year{2000 + static_cast<int>(rtc::from_bcd(date >> 16))},
                               month{rtc::from_bcd(date >> 8 & 0x1F)},
                               day{rtc::from_bcd(date & 0x3F)}};
    const year_month_day next = sys_days{today} + days{1};
    date = rtc::to_bcd(static_cast<std::uint32_t>(static_cast<int>(next.year()) % 100)) << 16 |
           ((date >> 13 & 7) % 7 + 1) << 13 |
           rtc::to_bcd(static_cast<unsigned>(next.month())) << 8 |
           rtc::to_bcd(static_cast<unsigned>(next.day()));
}

// The top bit of each of an alarm's bytes says that the byte does not count.
bool RealTimeClock::alarm_matches(std::uint32_t alarm) const {
    const std::uint32_t day =
        has_bit(alarm, rtc::wdsel) ? reg(rtc::dr) >> 13 & 7 : reg(rtc::dr) & 0x3F;
    const std::uint32_t ignored = (alarm >> 7 & 0x01010101) * 0xFF | 1U << rtc::wdsel;
    return ((alarm ^ (day << 24 | reg(rtc::tr))) & ~ignored) == 0;
}

void RealTimeClock::tell_of_flags(std::uint32_t raised_before) {
    const std::uint32_t now = raised();
    if ((now & rtc::alarm_flags) != 0 && (raised_before & rtc::alarm_flags) == 0)
        exti_.edge(rtc::alarm_line, true);
    if (has_bit(now & ~raised_before, rtc::wake_up)) exti_.edge(rtc::wake_up_line, true);
    power_.set_internal_wake(now != 0);
}

}  // namespace liftbench::emulator::stm32g4
