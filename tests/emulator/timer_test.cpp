// The model of the timers, by their registers and pins.

#include <gmock/gmock.h>

#include "emulator/chip_fixture.hpp"

namespace liftbench::emulator {
namespace {

struct Timers : BareChip {
    static constexpr std::uint32_t tim1 = 0x40012C00, tim2 = 0x40000000, tim3 = 0x40000400;
    static constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, smcr = 0x08, dier = 0x0C, sr = 0x10;
    static constexpr std::uint32_t egr = 0x14, ccmr1 = 0x18, ccer = 0x20, cnt = 0x24, psc = 0x28;
    static constexpr std::uint32_t arr = 0x2C, rcr = 0x30, ccr1 = 0x34, ccr2 = 0x38, bdtr = 0x44;
    static constexpr Pin pa0{'A', 0}, pa1{'A', 1}, pa8{'A', 8};

    Timers() { enable_all_clocks(); }

    /// Makes a timer count microseconds.
    void start(std::uint32_t timer, std::uint32_t top, std::uint32_t control = 1) const {
        store(timer + psc, 7);
        store(timer + arr, top);
        store(timer + egr, 1);
        store(timer + sr, 0);
        store(timer + cr1, control);
    }

    /// Puts channel 1 on its pin, in one of the modes of OC1M, with preload.
    void put_out(std::uint32_t timer, Pin pin, std::uint32_t mode, std::uint32_t compare) const {
        configure(pin, 0xB);
        store(timer + ccmr1, mode << 4 | 8);
        store(timer + ccr1, compare);
        store(timer + ccer, 1);
        chip->pins.watch(pin);
    }
};

TEST_F(Timers, UpdateAfterEachPeriodAndCountWithoutEventsWhileNobodyListens) {
    start(tim2, 999);
    pass(1h + 250us);
    EXPECT_EQ(load(tim2 + cnt), 250U);
    EXPECT_EQ(events, 0U);
    store(tim2 + sr, 0);
    store(tim2 + dier, 1);
    pass(749us);
    EXPECT_FALSE(raised(28));
    pass(1us);
    EXPECT_TRUE(raised(28));
}

TEST_F(Timers, TakeANewPrescalerOnlyAtAnUpdate) {
    store(tim2 + psc, 7);
    store(tim2 + arr, 799);
    store(tim2 + cr1, 1);
    pass(150us);
    EXPECT_EQ(load(tim2 + cnt), 50U);
}

TEST_F(Timers, RunAtTwiceTheRateOfABusThatIsDivided) {
    store(0x40021004, 5 << 8);  // APB1 at a quarter
    start(tim2, 999);
    pass(100us);
    EXPECT_EQ(load(tim2 + cnt), 50U);
}

TEST_F(Timers, CountDownOrBothWaysAndRepeat) {
    store(tim2 + cr1, 0x10);
    start(tim2, 99, 0x11);
    start(tim3, 100, 0x21);
    store(tim1 + rcr, 2);
    start(tim1, 49);
    pass(130us);
    EXPECT_EQ(load(tim2 + cnt), 69U);
    EXPECT_EQ(load(tim3 + cnt), 70U);
    EXPECT_EQ(load(tim1 + sr) & 1, 0U);
    pass(20us);
    EXPECT_EQ(load(tim1 + sr) & 1, 1U);
}

TEST_F(Timers, RaiseACompareInterruptAndToggleAPin) {
    put_out(tim2, pa0, 3, 30);
    store(tim2 + dier, 2);
    start(tim2, 99);
    states_of(pa0);
    pass(29us);
    EXPECT_FALSE(raised(28));
    pass(102us);
    EXPECT_TRUE(raised(28));
    const std::vector<PinState> seen = states_of(pa0);
    ASSERT_EQ(seen.size(), 2U);
    EXPECT_EQ(std::pair(seen[0].time, seen[0].high), std::pair(Time{30us}, true));
    EXPECT_EQ(std::pair(seen[1].time, seen[1].high), std::pair(Time{130us}, false));
}

TEST_F(Timers, GiveFastPwmAsDutyAndFrequencyAndChangeItAtAnUpdate) {
    put_out(tim2, pa0, 6, 25);
    start(tim2, 99);
    const PinState first = states_of(pa0).back();
    EXPECT_EQ(std::pair(first.duty, first.hz), std::pair(0.25, 10'000.0));
    pass(1010us);
    EXPECT_EQ(load(0x40010808) & 1, 1U);
    pass(20us);
    EXPECT_EQ(load(0x40010808) & 1, 0U);
    store(tim2 + ccr1, 75);
    pass(1ms);
    const std::vector<PinState> later = states_of(pa0);
    ASSERT_EQ(later.size(), 1U);
    EXPECT_EQ(std::pair(later[0].time, later[0].duty), std::pair(Time{1100us}, 0.75));
    EXPECT_EQ(events, 1U);
}

TEST_F(Timers, GiveEachEdgeOfSlowPwm) {
    put_out(tim2, pa0, 6, 1500);
    start(tim2, 19'999);
    states_of(pa0);
    pass(21ms);
    const std::vector<PinState> seen = states_of(pa0);
    ASSERT_EQ(seen.size(), 2U);
    EXPECT_EQ(std::chrono::round<std::chrono::microseconds>(seen[0].time), 1500us);
    EXPECT_EQ(std::chrono::round<std::chrono::microseconds>(seen[1].time), 20ms);
    EXPECT_TRUE(!seen[0].high && seen[1].high && seen[1].hz == 50);
}

TEST_F(Timers, AnAdvancedOneNeedsMoeAndLosesItAtABreak) {
    const Pin complement{'B', 13};
    configure(complement, 0xB);
    chip->pins.watch(complement);
    put_out(tim1, pa8, 6, 25);
    store(tim1 + ccer, 5);
    start(tim1, 99);
    EXPECT_TRUE(states_of(pa8).back().floating);
    store(tim1 + bdtr, 0x9000);
    EXPECT_EQ(states_of(pa8).back().duty, 0.25);
    EXPECT_EQ(states_of(complement).back().duty, 0.75);
    drive({'B', 12}, false);
    EXPECT_TRUE(states_of(pa8).back().floating);
    EXPECT_EQ(load(tim1 + sr) & 0x80, 0x80U);
}

TEST_F(Timers, MakeOnePulseAfterATrigger) {
    drive(pa1, false);
    put_out(tim2, pa0, 7, 10);
    start(tim2, 39, 8);
    store(tim2 + smcr, 0x66);
    pass(100us);
    states_of(pa0);
    drive(pa1, true);
    pass(1ms);
    const std::vector<PinState> seen = states_of(pa0);
    ASSERT_EQ(seen.size(), 2U);
    EXPECT_EQ(std::pair(seen[0].time, seen[1].time), std::pair(Time{110us}, Time{140us}));
}

TEST_F(Timers, CaptureThePeriodAndWidthOfAWave) {
    store(tim2 + ccmr1, 0x0201);
    store(tim2 + ccer, 0x31);
    store(tim2 + smcr, 0x54);
    start(tim2, 0xFFFF);
    chip->pins.drive(pa0, PinDrive::wave(0.25, 2000));
    pass(2100us);
    EXPECT_EQ(load(tim2 + sr) & 0x202, 0x202U);
    EXPECT_EQ(load(tim2 + ccr1), 500U);
    EXPECT_EQ(load(tim2 + ccr2), 125U);
    EXPECT_EQ(load(tim2 + sr) & 2, 0U);
}

TEST_F(Timers, FollowAnEncoderBothWays) {
    drive(pa0, false);
    drive(pa1, false);
    store(tim2 + ccmr1, 0x0101);
    store(tim2 + smcr, 3);
    store(tim2 + cr1, 1);
    const auto turn = [this](Pin leading, Pin trailing) {
        for (const bool high : {true, false}) {
            drive(leading, high);
            drive(trailing, high);
        }
    };
    turn(pa0, pa1);
    EXPECT_EQ(load(tim2 + cnt), 4U);
    turn(pa1, pa0);
    turn(pa1, pa0);
    EXPECT_EQ(load(tim2 + cnt), 0xFFFCU);
    EXPECT_EQ(load(tim2 + cr1), 0x11U);
}

TEST_F(Timers, CountTheUpdatesOfTheirMaster) {
    store(tim2 + cr2, 0x20);
    start(tim2, 99);
    store(tim3 + smcr, 0x17);
    store(tim3 + cr1, 1);
    pass(1050us);
    EXPECT_EQ(load(tim3 + cnt), 10U);
}

TEST_F(Timers, MoveTheirOutputsWithARemap) {
    const Pin remapped{'A', 15};
    put_out(tim2, pa0, 5, 0);
    configure(remapped, 0xB);
    chip->pins.watch(remapped);
    EXPECT_TRUE(states_of(pa0).back().high);
    store(0x40010004, 0x02000100);
    EXPECT_TRUE(states_of(pa0).back().floating);
    EXPECT_TRUE(states_of(remapped).back().high);
}

}  // namespace
}  // namespace liftbench::emulator
