#include "emulator/stm32g4/g474_description.hpp"

#include <algorithm>

#include "emulator/stm32g4/message_ram.hpp"

namespace liftbench::emulator::stm32g4 {

const std::vector<BlockDescription>& g474_blocks() {
    using enum GateRegister;
    using enum Kernel;
    // clang-format off
    static const std::vector<BlockDescription> blocks{
        {"GPIOA",   0x48000000, {ahb2, 0}},
        {"GPIOB",   0x48000400, {ahb2, 1}},
        {"GPIOC",   0x48000800, {ahb2, 2}},
        {"GPIOD",   0x48000C00, {ahb2, 3}},
        {"GPIOE",   0x48001000, {ahb2, 4}},
        {"GPIOF",   0x48001400, {ahb2, 5}},
        {"GPIOG",   0x48001800, {ahb2, 6}},
        {"FDCAN's message RAM", MessageRam::base, {apb1, 25}, {}, {}, 4 * MessageRam::word_count},
        {"FDCAN1",  0x40006400, {apb1, 25, fdcan, 24},  {21, 22}},
        {"FDCAN2",  0x40006800, {apb1, 25, fdcan, 24},  {86, 87}},
        {"FDCAN3",  0x40006C00, {apb1, 25, fdcan, 24},  {88, 89}},
        {"PWR",     0x40007000, {apb1, 28}},
        {"RCC",     0x40021000, {},                     {5}},
        {"FLASH",   0x40022000, {},                     {4}},
        {"TAMP",    0x40002400, {apb1, 10}},
        {"RTC",     0x40002800, {apb1, 10, rtc}},
        {"IWDG",    0x40003000, {}},
        {"WWDG",    0x40002C00, {apb1, 11},             {0}},
        {"CRC",     0x40023000, {ahb1, 12}},
        {"RNG",     0x50060800, {ahb2, 26, rng, 26},    {90}},
        {"DBGMCU",  0xE0042000, {}},
        {"SYSCFG",  0x40010000, {apb2, 0},              {}, {}, 0x30},
        {"EXTI",    0x40010400, {},
            {6, 7, 8, 9, 10, 23, 23, 23, 23, 23, 40, 40, 40, 40, 40, 40, 1, 41, 42, 2, 3, 64, 64}},
        {"DMA1",    0x40020000, {ahb1, 0},              {11, 12, 13, 14, 15, 16, 17, 96}},
        {"DMA2",    0x40020400, {ahb1, 1},              {56, 57, 58, 59, 60, 97, 98, 99}},
        {"DMAMUX",  0x40020800, {ahb1, 2}},
        {"LPUART1", 0x40008000, {apb1_second, 0, serial, 10}, {91}, {34, 35}},
        {"USART1",  0x40013800, {apb2, 14, serial, 0},  {37}, {24, 25}},
        {"USART2",  0x40004400, {apb1, 17, serial, 2},  {38}, {26, 27}},
        {"USART3",  0x40004800, {apb1, 18, serial, 4},  {39}, {28, 29}},
        {"UART4",   0x40004C00, {apb1, 19, serial, 6},  {52}, {30, 31}},
        {"UART5",   0x40005000, {apb1, 20, serial, 8},  {53}, {32, 33}},
        {"SPI1",    0x40013000, {apb2, 12},             {35}, {10, 11}},
        {"SPI2",    0x40003800, {apb1, 14},             {36}, {12, 13}},
        {"SPI3",    0x40003C00, {apb1, 15},             {51}, {14, 15}},
        {"SPI4",    0x40013C00, {apb2, 15},             {84}, {106, 107}},
        {"I2C1",    0x40005400, {apb1, 21, i2c, 12},    {31}},
        {"I2C2",    0x40005800, {apb1, 22, i2c, 14},    {33}},
        {"I2C3",    0x40007800, {apb1, 30, i2c, 16},    {92}},
        {"I2C4",    0x40008400, {apb1_second, 1, i2c, 32}, {82}},
        {"ADC1",    0x50000000, {ahb2, 13, adc, 28},    {18}, {5},  0x100},
        {"ADC2",    0x50000100, {ahb2, 13, adc, 28},    {18}, {36}, 0x100},
        {"ADC3",    0x50000400, {ahb2, 14, adc, 30},    {47}, {37}, 0x100},
        {"ADC4",    0x50000500, {ahb2, 14, adc, 30},    {61}, {38}, 0x100},
        {"ADC5",    0x50000600, {ahb2, 14, adc, 30},    {62}, {39}, 0x100},
        {"ADC12_Common",  0x50000300, {ahb2, 13},       {}, {}, 0x100},
        {"ADC345_Common", 0x50000700, {ahb2, 14},       {}, {}, 0x100},
        {"DAC1",    0x50000800, {ahb2, 16},             {54}, {6, 7}},
        {"DAC2",    0x50000C00, {ahb2, 17},             {55}, {41}},
        {"DAC3",    0x50001000, {ahb2, 18},             {54}, {102, 103}},
        {"DAC4",    0x50001400, {ahb2, 19},             {55}, {104, 105}},
        {"TIM1",    0x40012C00, {apb2, 11, timer}, {24, 25, 26, 27}, {46, 42, 43, 44, 45, 48, 47}},
        {"TIM2",    0x40000000, {apb1, 0, timer},  {28, 28, 28, 28}, {60, 56, 57, 58, 59}},
        {"TIM3",    0x40000400, {apb1, 1, timer},  {29, 29, 29, 29}, {65, 61, 62, 63, 64, 0, 66}},
        {"TIM4",    0x40000800, {apb1, 2, timer},  {30, 30, 30, 30}, {71, 67, 68, 69, 70}},
        {"TIM5",    0x40000C00, {apb1, 3, timer},  {50, 50, 50, 50}, {76, 72, 73, 74, 75, 0, 77}},
        {"TIM6",    0x40001000, {apb1, 4, timer},  {54, 54},         {8}},
        {"TIM7",    0x40001400, {apb1, 5, timer},  {55, 55},         {9}},
        {"TIM8",    0x40013400, {apb2, 13, timer}, {43, 44, 45, 46}, {53, 49, 50, 51, 52, 55, 54}},
        {"TIM15",   0x40014000, {apb2, 16, timer}, {24, 24, 24, 24}, {79, 78, 0, 0, 0, 81, 80}},
        {"TIM16",   0x40014400, {apb2, 17, timer}, {25, 25, 25, 25}, {83, 82}},
        {"TIM17",   0x40014800, {apb2, 18, timer}, {26, 26, 26, 26}, {85, 84}},
        {"TIM20",   0x40015000, {apb2, 20, timer}, {77, 78, 79, 80}, {90, 86, 87, 88, 89, 94, 93}},

        {.name = "the signature's", .base = 0x1FFF7000, .size = 0x600},

        // These have no model.
        {.name = "CRS", .base = 0x40002000},
        {.name = "USB", .base = 0x40005C00},
        {.name = "USB's memory", .base = 0x40006000},
        {.name = "LPTIM1", .base = 0x40007C00},
        {.name = "UCPD1", .base = 0x4000A000},
        {.name = "VREFBUF", .base = 0x40010030, .size = 0x1D0},
        {.name = "COMP", .base = 0x40010200, .size = 0x100},
        {.name = "OPAMP", .base = 0x40010300, .size = 0x100},
        {.name = "SAI1", .base = 0x40015400},
        {.name = "HRTIM", .base = 0x40016800, .size = 0x1000},
        {.name = "CORDIC", .base = 0x40020C00},
        {.name = "FMAC", .base = 0x40021400},
        {.name = "FMC or QUADSPI", .base = 0x60000000, .size = 0x40001400},
        {.name = "ST's ROM", .base = 0x1FFF0000, .size = 0x10000},
        {.name = "an unknown", .base = 0x40000000, .size = 0x04000000},
        {.name = "an unknown", .base = 0xE0000000, .size = 0x00100000},
    };
    // clang-format on
    return blocks;
}

std::span<const char* const> g474_irq_names() {
    // clang-format off
    static constexpr std::array names{
        "WWDG", "PVD_PVM", "RTC_TAMP_LSECSS", "RTC_WKUP", "FLASH", "RCC", "EXTI0", "EXTI1", "EXTI2",
        "EXTI3", "EXTI4", "DMA1_Channel1", "DMA1_Channel2", "DMA1_Channel3", "DMA1_Channel4",
        "DMA1_Channel5", "DMA1_Channel6", "DMA1_Channel7", "ADC1_2", "USB_HP", "USB_LP",
        "FDCAN1_IT0", "FDCAN1_IT1", "EXTI9_5", "TIM1_BRK_TIM15", "TIM1_UP_TIM16",
        "TIM1_TRG_COM_TIM17", "TIM1_CC", "TIM2", "TIM3", "TIM4", "I2C1_EV", "I2C1_ER", "I2C2_EV",
        "I2C2_ER", "SPI1", "SPI2", "USART1", "USART2", "USART3", "EXTI15_10", "RTC_Alarm",
        "USBWakeUp", "TIM8_BRK", "TIM8_UP", "TIM8_TRG_COM", "TIM8_CC", "ADC3", "FMC", "LPTIM1",
        "TIM5", "SPI3", "UART4", "UART5", "TIM6_DAC", "TIM7_DAC", "DMA2_Channel1", "DMA2_Channel2",
        "DMA2_Channel3", "DMA2_Channel4", "DMA2_Channel5", "ADC4", "ADC5", "UCPD1", "COMP1_2_3",
        "COMP4_5_6", "COMP7", "HRTIM1_Master", "HRTIM1_TIMA", "HRTIM1_TIMB", "HRTIM1_TIMC",
        "HRTIM1_TIMD", "HRTIM1_TIME", "HRTIM1_FLT", "HRTIM1_TIMF", "CRS", "SAI1", "TIM20_BRK",
        "TIM20_UP", "TIM20_TRG_COM", "TIM20_CC", "FPU", "I2C4_EV", "I2C4_ER", "SPI4", "reserved",
        "FDCAN2_IT0", "FDCAN2_IT1", "FDCAN3_IT0", "FDCAN3_IT1", "RNG", "LPUART1", "I2C3_EV",
        "I2C3_ER", "DMAMUX_OVR", "QUADSPI", "DMA1_Channel8", "DMA2_Channel6", "DMA2_Channel7",
        "DMA2_Channel8", "CORDIC", "FMAC",
    };
    // clang-format on
    return names;
}

// Dithering is not modelled, so a counter of 16 bits has no more in ARR and its CCRs.
TimerDescription g474_timer(unsigned number) {
    using enum TimerDescription::Kind;
    constexpr std::uint32_t cr1 = 0x00, cr2 = 0x04, smcr = 0x08, dier = 0x0C, ccmr1 = 0x18;
    constexpr std::uint32_t ccmr2 = 0x1C, ccer = 0x20, cnt = 0x24, psc = 0x28, arr = 0x2C,
                            rcr = 0x30;
    constexpr std::uint32_t ccr1 = 0x34, bdtr = 0x44, dtr2 = 0x54, encoder = 0x58, tisel = 0x5C;
    constexpr std::uint32_t af1 = 0x60, af2 = 0x64, dcr = 0x3DC;
    const std::uint32_t range = number == 2 || number == 5 ? ~0U : 0xFFFF;
    TimerDescription timer{number,
                           advanced,
                           {1, 2, 3, 4, 5, 8, 15, 0, 0, 20},
                           {{cnt, range}, {psc, 0xFFFF}, {arr, range, range}}};
    std::ranges::replace(timer.masters, number, 0U);
    const auto add = [&](std::initializer_list<Register> more) {
        timer.registers.insert(timer.registers.end(), more);
    };
    if (number == 6 || number == 7) {
        timer.kind = basic;
        add({{cr1, 0x188F}, {cr2, 0x70}, {dier, 0x101}});
        return timer;
    }
    if (number == 16 || number == 17) {
        timer.channels = 1;
        add({{cr1, 0x1B8F},
             {cr2, 0x30D},
             {dier, 0x3A3},
             {ccmr1, 0x100FF},
             {ccer, 0xF},
             {tisel, 0xF},
             {0x68, 1}});
    } else if (number == 15) {
        timer.channels = 2;
        add({{cr1, 0x1B8F},
             {cr2, 0x7FD},
             {smcr, 0x3100F7},
             {dier, 0x67E7},
             {ccmr1, 0x101FFFF},
             {ccer, 0xBF},
             {tisel, 0xF0F}});
    } else {
        add({{cr1, 0x1BFF},
             {smcr, 0x331FFFF},
             {ccmr1, 0x101FFFF},
             {ccmr2, 0x101FFFF},
             {encoder, 0x7FF00E7},
             {tisel, 0xF0F0F0F}});
    }
    if (timer.channels < 4) {
        add({{rcr, 0xFF}, {bdtr, 0x140FFFFF}, {dtr2, 0x300FF}, {af1, 0x3FFF, 1}, {af2, 0x70000}});
    } else if (number >= 2 && number <= 5) {
        timer.kind = general;
        add({{cr2, 0x20000F8}, {dier, 0xF05F5F}, {ccer, 0xBBBB}, {af1, 0x3C000}, {af2, 0x70000}});
    } else {
        add({{cr2, 0x2F5FFFD},
             {dier, 0xF07FFF},
             {ccer, 0x33FFFF},
             {rcr, 0xFFFF},
             {bdtr, 0x3FFFFFFF},
             {0x48, 0xE000FFFF},
             {0x4C, 0xFFFF},
             {0x50, 0x101FCFC},
             {dtr2, 0x300FF},
             {af1, 0x3FFFF, 1},
             {af2, 0x73FFF, 1}});
    }
    add({{dcr, 0x1F1F}});
    for (std::uint32_t channel = 0; channel < timer.channels; ++channel)
        add({{ccr1 + 4 * channel, range}});
    return timer;
}

// The choices that are left out belong to HRTIM and LPTIM.
TriggerLine g474_adc_trigger(unsigned number, bool injected, std::uint32_t choice) {
    constexpr auto cc = timer_channel;
    constexpr auto trgo = timer_output;
    constexpr auto trgo2 = timer_second_output;
    // clang-format off
    constexpr std::array<std::array<TriggerLine, 32>, 4> lines{{
        // ADC1 and ADC2, regular and injected
        {cc(1, 1), cc(1, 2), cc(1, 3), cc(2, 2), trgo(3), cc(4, 4), exti_event(11), trgo(8),
         trgo2(8), trgo(1), trgo2(1), trgo(2), trgo(4), trgo(6), trgo(15), cc(3, 4), trgo(20),
         trgo2(20), cc(20, 1), cc(20, 2), cc(20, 3)},
        {trgo(1), cc(1, 4), trgo(2), cc(2, 1), cc(3, 4), trgo(4), exti_event(15), cc(8, 4),
         trgo2(1), trgo(8), trgo2(8), cc(3, 3), trgo(3), cc(3, 1), trgo(6), trgo(15), trgo(20),
         trgo2(20), cc(20, 4), 0, 0, 0, 0, 0, 0, 0, 0, cc(16, 1)},
        // ADC3 to ADC5
        {cc(3, 1), cc(2, 3), cc(1, 3), cc(8, 1), trgo(3), exti_event(2), cc(4, 1), trgo(8),
         trgo2(8), trgo(1), trgo2(1), trgo(2), trgo(4), trgo(6), trgo(15), cc(2, 1), trgo(20),
         trgo2(20), cc(20, 1)},
        {trgo(1), cc(1, 4), trgo(2), cc(8, 2), cc(4, 3), trgo(4), cc(4, 4), cc(8, 4),
         trgo2(1), trgo(8), trgo2(8), cc(1, 3), trgo(3), exti_event(3), trgo(6), trgo(15), trgo(20),
         trgo2(20), cc(20, 2)},
    }};
    // clang-format on
    return choice == 30 ? trgo(7)
                        : lines.at((number > 2 ? 2U : 0U) + (injected ? 1 : 0)).at(choice);
}

}  // namespace liftbench::emulator::stm32g4
