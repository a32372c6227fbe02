// The models of the other peripherals, by their registers and pins.

#include <gmock/gmock.h>

#include "emulator/chip_fixture.hpp"

namespace liftbench::emulator {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Peripherals : BareChip {
    static constexpr std::uint32_t gpio_b = 0x40010C00, exti = 0x40010400, adc1 = 0x40012400;
    static constexpr std::uint32_t dma1 = 0x40020000, rtc = 0x40002800, wwdg = 0x40002C00;
    static constexpr std::uint32_t spi1 = 0x40013000, i2c1 = 0x40005400, usart2 = 0x40004400;
    static constexpr std::uint32_t pwr = 0x40007000, bkp_dr1 = 0x40006C04, bdcr = 0x40021020;
    static constexpr Pin pb0{'B', 0}, pb1{'B', 1};

    Peripherals() { enable_all_clocks(); }

    bool reads_high(Pin pin) const { return has_bit(load(gpio_b + 0x08), pin.number); }

    void start_dma(std::uint32_t channel, std::uint32_t peripheral, std::uint32_t count,
                   std::uint32_t control) const {
        const std::uint32_t base = dma1 + 8 + 20 * (channel - 1);
        store(base + 4, count);
        store(base + 8, peripheral);
        store(base + 12, ram_address);
        store(base, control | 1);
    }
};

TEST_F(Peripherals, AReleasedPinFollowsItsPullUpAndWithoutOneStaysAsItWas) {
    configure(pb0, 0x8);
    store(gpio_b + 0x10, 1);
    for (const Pin pin : {pb0, pb1}) {
        drive(pin, false);
        EXPECT_FALSE(reads_high(pin));
        chip->pins.drive(pin, {});
    }
    EXPECT_TRUE(reads_high(pb0));
    EXPECT_FALSE(reads_high(pb1));
}

TEST_F(Peripherals, AnOpenDrainPullsLowOrLetsGoAndAPushPullOutputMustNotBeDriven) {
    configure(pb0, 0x7);
    chip->pins.watch(pb0);
    EXPECT_FALSE(states_of(pb0).back().floating);
    store(gpio_b + 0x10, 1);
    EXPECT_TRUE(states_of(pb0).back().floating);
    chip->pins.drive(pb0, {PinDrive::Kind::pull_up});
    EXPECT_TRUE(states_of(pb0).back().high);
    drive(pb0, false);
    EXPECT_FALSE(reads_high(pb0));
    EXPECT_THAT(notes, IsEmpty());
    configure(pb0, 0x3);
    EXPECT_THAT(notes, Contains(HasSubstr("PB0 is an output, and works against")));
}

TEST_F(Peripherals, APinThatSoftwareTogglesHasADutyUntilItRests) {
    configure(pb0, 0x3);
    chip->pins.watch(pb0);
    for (int period = 0; period < 3; ++period) {
        store(gpio_b + 0x10, 1);
        pass(1ms);
        store(gpio_b + 0x14, 1);
        pass(3ms);
    }
    const PinState toggling = states_of(pb0).back();
    EXPECT_EQ(std::pair(toggling.duty, toggling.hz), std::pair(0.25, 250.0));
    pass(5ms);
    EXPECT_THAT(states_of(pb0), ElementsAre(PinState{13ms}));
}

TEST_F(Peripherals, TheDebugPortKeepsItsPinsAndItsLossIsAWarning) {
    const Pin jtdo{'B', 3};
    chip->pins.watch(jtdo);
    configure(jtdo, 0x3);
    store(gpio_b + 0x10, 8);
    EXPECT_FALSE(states_of(jtdo).back().high);
    store(0x40010004, 2 << 24);
    store(0x40010004, 7 << 24);
    EXPECT_TRUE(states_of(jtdo).back().high);
    EXPECT_THAT(notes, ElementsAre(HasSubstr("PB3 belongs to the debug port")));
    store(0x40010004, 4 << 24);
    EXPECT_THAT(notes, Contains(HasSubstr("switches SWD off")));
}

TEST_F(Peripherals, ExtiTakesOnlyItsEdgeOfItsPort) {
    store(0x40010008, 1);
    store(exti + 0x00, 1);
    store(exti + 0x08, 1);
    for (const bool high : {false, true}) drive({'A', 0}, high);
    drive(pb0, false);
    EXPECT_FALSE(raised(6));
    drive(pb0, true);
    EXPECT_TRUE(raised(6));
    store(exti + 0x14, 1);
    EXPECT_FALSE(raised(6));
    store(exti + 0x10, 1);
    EXPECT_TRUE(raised(6));
}

TEST_F(Peripherals, TheAdcCalibratesAndConvertsInItsTime) {
    chip->pins.drive(pb0, PinDrive::voltage(0.825));
    store(adc1 + 0x34, 8);
    store(adc1 + 0x08, 1);
    store(adc1 + 0x08, 5);
    EXPECT_EQ(load(adc1 + 0x08), 5U);
    pass(30us);
    store(adc1 + 0x08, 1);
    pass(3400ns);  // 14 cycles at 4 MHz take 3.5 µs
    EXPECT_EQ(load(adc1) & 2, 0U);
    pass(100ns);
    EXPECT_EQ(load(adc1) & 2, 2U);
    EXPECT_EQ(load(adc1 + 0x4C), 1024U);
    EXPECT_EQ(load(adc1) & 2, 0U);
}

TEST_F(Peripherals, ATimerStartsAScanThatDmaStoresInACircle) {
    chip->pins.drive(pb0, PinDrive::voltage(3.3));
    start_dma(1, adc1 + 0x4C, 2, 0x5A2);
    store(adc1 + 0x04, 0x100);
    store(adc1 + 0x2C, 1 << 20);
    store(adc1 + 0x34, 17 << 5 | 8);
    store(adc1 + 0x08, 0x980101);  // TIM3's TRGO
    store(0x40000404, 0x20);
    store(0x4000042C, 7999);
    store(0x40000400, 1);
    pass(990us);
    EXPECT_FALSE(raised(11));
    pass(30us);
    EXPECT_TRUE(raised(11));
    EXPECT_EQ(std::pair(ram[ram_address], ram[ram_address + 2]), std::pair(4095U, 1489U));
    store(dma1 + 4, 1);
    chip->pins.drive(pb0, PinDrive::voltage(0));
    EXPECT_EQ(load(dma1), 0U);
    pass(1ms);
    EXPECT_EQ(ram[ram_address], 0U);
}

TEST_F(Peripherals, AnInjectedResultHasItsOffsetTakenOffAndTheWatchdogSeesIt) {
    chip->pins.drive(pb1, PinDrive::voltage(0.825));
    store(adc1 + 0x04, 1 << 22);
    store(adc1 + 0x24, 1000);
    store(adc1 + 0x14, 1025);
    store(adc1 + 0x38, 9 << 15);
    store(adc1 + 0x08, 0xF001);
    store(adc1 + 0x08, 0x20F001);
    pass(10us);
    EXPECT_EQ(load(adc1 + 0x3C), 0xFFFFU);
    EXPECT_EQ(load(adc1) & 5, 5U);
}

TEST_F(Peripherals, DmaCopiesMemoryAndStopsAtAnError) {
    ram[ram_address + 0x100] = 0x1234;
    ram[ram_address + 0x104] = 0x5678;
    start_dma(2, ram_address + 0x100, 2, 0x42C0);  // words to bytes
    start_dma(3, 0, 1, 0x4008);
    pass(10us);
    EXPECT_EQ(std::pair(ram[ram_address], ram[ram_address + 1]), std::pair(0x34U, 0x78U));
    EXPECT_EQ(load(dma1), 0x970U);
    EXPECT_TRUE(raised(13));
}

TEST_F(Peripherals, AUsartSendsAndReceivesByDma) {
    configure({'A', 2}, 0xB);
    store(usart2 + 0x08, 17);
    store(usart2 + 0x0C, 0x200C);
    store(usart2 + 0x14, 0xC0);
    ram = {{ram_address, 'h'}, {ram_address + 1, 'i'}};
    start_dma(7, usart2 + 4, 2, 0x90);
    pass(100us);
    EXPECT_EQ(chip->serial.from_board, "hi");
    start_dma(6, usart2 + 4, 2, 0x80);
    chip->serial.send("ok", time);
    pass(100us);
    EXPECT_EQ(std::pair(ram[ram_address], ram[ram_address + 1]), std::pair(0x6FU, 0x6BU));
}

// The check value of CRC-32/MPEG-2 over the bytes 12 34 56 78.
TEST_F(Peripherals, TheCrcUnitSumsWords) {
    store(0x40023000, 0x12345678);
    EXPECT_EQ(load(0x40023000), 0xDF8A8A2BU);
    store(0x40023008, 1);
    EXPECT_EQ(load(0x40023000), 0xFFFFFFFFU);
}

TEST_F(Peripherals, TheCycleCounterNeedsTrcena) {
    store(0xE0001000, 1);
    pass(1ms);
    EXPECT_EQ(load(0xE0001004), 0U);
    EXPECT_THAT(notes, Contains(HasSubstr("TRCENA")));
    store(0xE000EDFC, 1 << 24);
    pass(1ms);
    EXPECT_EQ(load(0xE0001004), 8000U);
}

TEST_F(Peripherals, TheItmPrintsItsFirstPort) {
    chip->bus.store(0xE0000000, 1, 'a');
    store(0xE0000004, 'x');
    store(0xE0000000, 0x0A646362);
    EXPECT_THAT(lines, ElementsAre("abcd"));
}

TEST_F(Peripherals, TheBackupDomainNeedsDbpAndOutlastsAResetButNotThePower) {
    store(bkp_dr1, 7);
    EXPECT_EQ(load(bkp_dr1), 0U);
    store(pwr, 0x100);
    store(bkp_dr1, 7);
    store(bdcr, 0x8101);
    pass(200ms);
    store(rtc + 0x04, 0x10);
    store(rtc + 0x0C, 32767);
    store(rtc + 0x20, 0);
    store(rtc + 0x24, 1);
    store(rtc + 0x04, 0);
    store(rtc, 2);
    EXPECT_EQ(load(rtc + 0x04), 0U);
    pass(1999ms);
    EXPECT_FALSE(raised(3));
    pass(2ms);
    EXPECT_TRUE(raised(3));
    for (const auto& [cause, seconds, kept] :
         {std::tuple{Reset::pin, 3U, 7U}, {Reset::power, 0U, 0U}}) {
        chip->reset(cause);
        enable_all_clocks();
        pass(1s);
        EXPECT_EQ(std::pair(load(rtc + 0x1C), load(bkp_dr1)), std::pair(seconds, kept));
    }
}

TEST_F(Peripherals, TheWindowWatchdogWarnsAndBitesWhenFedLateOrEarly) {
    store(wwdg + 4, 0x250);
    store(wwdg, 0xFF);
    pass(62 * 512us);
    EXPECT_FALSE(raised(0));
    pass(512us);
    EXPECT_TRUE(raised(0));
    store(wwdg, 0x7F);
    pass(63 * 512us);
    EXPECT_THAT(resets, IsEmpty());
    pass(512us);
    EXPECT_THAT(resets, ElementsAre(Reset::window_watchdog));
    store(wwdg, 0x7F);
    store(wwdg, 0x7F);
    EXPECT_THAT(notes, Contains(HasSubstr("too early")));
}

TEST_F(Peripherals, AHalfWordFeedsTheIndependentWatchdog) {
    chip->bus.store(0x40003000, 2, 0xCCCC);
    pass(200ms);
    chip->bus.store(0x40003000, 2, 0xAAAA);
    pass(273ms);
    EXPECT_THAT(resets, IsEmpty());
    pass(1ms);
    EXPECT_THAT(resets, ElementsAre(Reset::watchdog));
}

TEST_F(Peripherals, AnSpiMasterReadsTheLevelOfMisoAndNeedsSsi) {
    store(spi1, 0x35C);  // a sixteenth of 8 MHz
    store(spi1 + 0x0C, 0x55);
    pass(15us);
    EXPECT_EQ(load(spi1 + 0x08), 0x82U);
    pass(1us);
    EXPECT_EQ(load(spi1 + 0x08), 0x03U);
    EXPECT_EQ(load(spi1 + 0x0C), 0xFFU);
    store(spi1, 0x25C);
    EXPECT_EQ(load(spi1 + 0x08), 0x22U);
}

TEST_F(Peripherals, AnI2cMasterGetsNoAcknowledgement) {
    store(i2c1 + 0x04, 0x108);
    store(i2c1 + 0x1C, 40);
    store(i2c1, 0x101);
    pass(10us);
    EXPECT_EQ(std::pair(load(i2c1 + 0x14), load(i2c1 + 0x18)), std::pair(1U, 3U));
    store(i2c1 + 0x10, 0xA0);
    pass(90us);
    EXPECT_EQ(load(i2c1 + 0x14), 0x400U);
    EXPECT_TRUE(raised(32));
    store(i2c1, 0x201);
    pass(10us);
    EXPECT_EQ(std::pair(load(i2c1), load(i2c1 + 0x18)), std::pair(1U, 0U));
}

TEST_F(Peripherals, Apb1MayBeTooFastOnlyUntilItsDividerIsSetRightAfter) {
    store(0x40022000, 2);
    store(0x40021004, 14 << 18);
    store(0x40021000, 0x01000081);
    pass(1ms);
    store(0x40021004, 14 << 18 | 2);
    pass(10us);
    store(0x40021004, 14 << 18 | 0x402);
    pass(1ms);
    EXPECT_EQ(chip->core_clock().hz(), 64'000'000U);
}

}  // namespace
}  // namespace liftbench::emulator
