// The peripherals of the STM32G474, but for FDCAN.

#include "emulator/chip_fixture.hpp"

namespace liftbench::emulator {
namespace {

struct G474Chip : BareG474 {
    static constexpr std::uint32_t flash_sr = 0x40022010, flash_cr = 0x40022014;

    G474Chip() { enable_all_clocks(); }

    void store_all(std::initializer_list<std::pair<std::uint32_t, std::uint32_t>> writes) const {
        for (const auto& [address, value] : writes) store(address, value);
    }

    void unlock_flash(std::uint32_t mode) const {
        store_all({{0x40022008, 0x45670123}, {0x40022008, 0xCDEF89AB}, {flash_cr, mode}});
    }

    /// The PLL on HSI16, with a factor that makes twice as many MHz.
    void switch_to_pll(std::uint32_t factor) {
        store_all(
            {{0x4002100C, 1U << 24 | factor << 8 | 3 << 4 | 2}, {0x40021000, 1U << 24 | 0x100}});
        pass(1ms);
        store(0x40021008, 3);
    }

    /// ADC1 on the core's clock, with PA0 as its only channel.
    void start_adc(std::uint32_t configuration) {
        store_all({{0x50000308, 1U << 16},
                   {0x50000008, 0},
                   {0x50000008, 0x10000001},
                   {0x50000030, 1 << 6},
                   {0x5000000C, configuration}});
        pass(10us);
        store(0x50000008, 0x10000005);
    }
};

auto says(const char* words) { return testing::Contains(testing::HasSubstr(words)); }

TEST_F(G474Chip, NeedsWaitStatesAndTheBoostModeForItsTopSpeed) {
    switch_to_pll(85);
    EXPECT_EQ(chip->core_clock().hz(), 170'000'000U);
    EXPECT_THAT(stops, says("has 1 wait states, and needs 4 at 170 MHz"));
    EXPECT_THAT(notes, says("clear R1MODE"));
}

TEST_F(G474Chip, StopsAboveItsTopSpeed) {
    store(0x40022000, 0x40604);
    switch_to_pll(86);
    EXPECT_THAT(stops, says("SYSCLK is 172 MHz, and may be 170 MHz"));
}

TEST_F(G474Chip, ProgramsErasedDoubleWordsAndErasesAPageOfTheSecondBank) {
    unlock_flash(1);
    const auto program = [&](std::uint32_t address) {
        for (const std::uint32_t word : {0U, 4U})
            chip->store_to_flash(address + word, 4, 0x11223344);
        pass(1ms);
        const std::uint32_t flags = load(flash_sr);
        store(flash_sr, flags);
        return flags;
    };
    EXPECT_EQ(program(0x08040800), 0U);
    EXPECT_EQ(flash[0x40807], 0x11);
    EXPECT_EQ(program(0x08040800), 0x08U);
    EXPECT_EQ(program(0x08040814), 0x20U);
    store(flash_cr, 1U << 16 | 1U << 11 | 1U << 3 | 2);
    EXPECT_EQ(load(flash_sr), 1U << 16);
    EXPECT_EQ(std::ranges::count(flash, 0xFF), std::ssize(flash));
}

TEST_F(G474Chip, FlagsAReadOfCellsWhoseWriteWasCutShort) {
    std::minstd_rand random{1};
    unlock_flash(1);
    std::uint32_t address = 0x08001000 - 8;
    while (!chip->flash.has_torn_cells()) {
        address += 8;
        for (const std::uint32_t word : {0U, 4U}) chip->store_to_flash(address + word, 4, 0);
        chip->flash.interrupt(random);
    }
    chip->load_from_torn_flash(address + 4);
    EXPECT_EQ(load(0x40022018), 1U << 31 | (address - flash_address));
}

TEST_F(G474Chip, SendsOnTheLpuartAndKeepsEightBytesInItsFifo) {
    connect({'A', 2}, 12);
    connect({'A', 3}, 12);
    store_all(
        {{0x4000800C, 35556}, {0x40008000, 1U << 29 | 0xD}, {0x40008028, 'a'}, {0x40008028, 'b'}});
    chip->serial.send("12345678", time);
    pass(1ms);
    EXPECT_EQ(chip->serial.from_board, "ab");
    std::string taken;
    while (has_bit(load(0x4000801C), 5)) taken += static_cast<char>(load(0x40008024));
    EXPECT_EQ(taken, "12345678");
    EXPECT_THAT(notes, testing::IsEmpty());
}

TEST_F(G474Chip, SendsNothingOnAPinWithAnotherFunction) {
    connect({'A', 2}, 7);
    store_all({{0x4000800C, 35556}, {0x40008000, 9}, {0x40008028, 'a'}});
    pass(1ms);
    EXPECT_EQ(chip->serial.from_board, "");
    EXPECT_THAT(notes, says("LPUART1 has no pin to send on"));
}

TEST_F(G474Chip, ConvertsAtEachUpdateOfATimerAndMovesTheResultsByDma) {
    chip->pins.drive({'A', 0}, PinDrive::voltage(1.65));
    store_all({{0x40020800 + 4 * 9, 5},
               {0x40020420, 8},
               {0x40020424, 0x50000040},
               {0x40020428, ram_address},
               {0x4002041C, 0xA81}});
    start_adc(1U << 31 | 1 << 10 | 13 << 5 | 1);
    store_all({{0x4000102C, 15'999}, {0x40001004, 0x20}, {0x40001000, 1}});
    pass(3500us);
    EXPECT_THAT(ram,
                testing::AllOf(testing::SizeIs(3), testing::Each(testing::Pair(testing::_, 2048))));
}

TEST_F(G474Chip, FillsACircularBufferOnlyOnceWithoutDmacfg) {
    for (const std::uint32_t dmacfg : {0U, 2U}) {
        chip->reset(Reset::power);
        enable_all_clocks();
        store_all({{0x40020800, 5},
                   {0x4002000C, 4},
                   {0x40020010, 0x50000040},
                   {0x40020014, ram_address},
                   {0x40020008, 0xAA1}});
        start_adc(1U << 31 | 1 << 13 | dmacfg | 1);
        pass(100us);
        ram.clear();
        pass(100us);
        EXPECT_EQ(ram.size(), 2 * dmacfg);
    }
}

TEST_F(G474Chip, KeepsTheOlderResultWhenItsAdcOverruns) {
    chip->pins.drive({'A', 0}, PinDrive::voltage(3.3));
    start_adc(1U << 31 | 1 << 13 | 2 << 3);
    pass(10us);
    drive({'A', 0}, false);
    pass(10us);
    EXPECT_TRUE(has_bit(load(0x50000000), 4));
    EXPECT_EQ(load(0x50000040), 255U);
}

TEST_F(G474Chip, PutsTheVoltageOfItsDacOnAnAnaloguePin) {
    store_all({{0x50000814, 1024}, {0x50000800, 1U << 16}});
    EXPECT_DOUBLE_EQ(chip->pins.volts({'A', 5}), 0.825);
    store(0x48000000, load(0x48000000) & ~(3U << 10));
    EXPECT_TRUE(chip->pins.floats({'A', 5}));
}

TEST_F(G474Chip, CountsPastSixteenBitsOnTim2) {
    store(0x40000000, 1);
    pass(1s);
    EXPECT_EQ(load(0x40000024), 16'000'000U);
}

TEST_F(G474Chip, CountsIntoALeapDayAndWakesFromStandbyByItsAlarm) {
    store_all({{0x40007000, 0x303}, {0x40021090, 0x8101}});
    pass(1s);
    store_all({{0x40002824, 0xCA},
               {0x40002824, 0x53},
               {0x4000280C, 0x80},
               {0x40002800, 0x235958},
               {0x40002804, 0x282228},
               {0x4000280C, 0},
               {0x40002840, 0x29000001},
               {0x40002818, 0x1100}});
    chip->enter_deep_sleep();
    pass(2900ms);
    EXPECT_THAT(resets, testing::IsEmpty());
    pass(200ms);
    ASSERT_THAT(resets, testing::Contains(Reset::standby));
    chip->reset(Reset::standby);
    enable_all_clocks();
    EXPECT_EQ(load(0x40002804), 0x284229U);
    EXPECT_EQ(load(0x40007010), 0x8100U);
}

TEST_F(G474Chip, WarnsOfATransceiverOnBoot0) {
    connect({'B', 8}, 9);
    EXPECT_THAT(notes, says("It is BOOT0"));
}

}  // namespace
}  // namespace liftbench::emulator
