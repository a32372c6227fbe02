#include "emulator/stm32f1/f103_description.hpp"

namespace liftbench::emulator::stm32f1 {

const std::vector<BlockDescription>& f103_blocks() {
    using enum ClockDomain;
    using enum Density;
    constexpr std::string_view adc_pins =
        "PA0 PA1 PA2 PA3 PA4 PA5 PA6 PA7 PB0 PB1 PC0 PC1 PC2 PC3 PC4 PC5";
    // clang-format off
    static const std::vector<BlockDescription> blocks{
        {"RCC",    0x40021000, {ahb},             {5}},
        {"FLASH",  0x40022000, {ahb},             {4}},
        {"PWR",    0x40007000, {apb1, 28}},
        {"BKP",    0x40006C00, {apb1, 27}},
        {"RTC",    0x40002800, {rtc},             {3}},
        {"IWDG",   0x40003000, {}},
        {"WWDG",   0x40002C00, {apb1, 11},        {0}},
        {"CRC",    0x40023000, {ahb, 6}},
        {"DBGMCU", 0xE0042000, {}},
        {"AFIO",   0x40010000, {apb2, 0}},
        {"EXTI",   0x40010400, {},
            {6, 7, 8, 9, 10, 23, 23, 23, 23, 23, 40, 40, 40, 40, 40, 40, 1, 41, 42}},
        {"GPIOA",  0x40010800, {apb2, 2}},
        {"GPIOB",  0x40010C00, {apb2, 3}},
        {"GPIOC",  0x40011000, {apb2, 4}},
        {"GPIOD",  0x40011400, {apb2, 5}},
        {"GPIOE",  0x40011800, {apb2, 6}},
        {"GPIOF",  0x40011C00, {apb2, 7},         {}, {}, {}, 0, high},
        {"GPIOG",  0x40012000, {apb2, 8},         {}, {}, {}, 0, high},
        {"DMA1",   0x40020000, {ahb, 0},          {11, 12, 13, 14, 15, 16, 17}},
        {"DMA2",   0x40020400, {ahb, 1},          {56, 57, 58, 59, 59}, {}, {}, 0, high},
        {"CAN",    0x40006400, {apb1, 25},        {19, 20, 21, 22}, {},
            {"PA12 PA11", "", "PB9 PB8", "PD1 PD0"}, 13},
        {"USART1", 0x40013800, {apb2, 14},        {37}, {5, 4}, {"PA9 PA10", "PB6 PB7"}, 2},
        {"USART2", 0x40004400, {apb1, 17},        {38}, {6, 7}, {"PA2 PA3", "PD5 PD6"}, 3},
        {"USART3", 0x40004800, {apb1, 18},        {39}, {3, 2},
            {"PB10 PB11", "PC10 PC11", "", "PD8 PD9"}, 4},
        {"UART4",  0x40004C00, {apb1, 19},        {52}, {10, 12}, {"PC10 PC11"}, 0, high},
        {"UART5",  0x40005000, {apb1, 20},        {53}, {}, {"PC12 PD2"}, 0, high},
        {"SPI1",   0x40013000, {apb2, 12},        {35}, {2, 3}, {"PA6 PA7", "PB4 PB5"}, 0},
        {"SPI2",   0x40003800, {apb1, 14},        {36}, {4, 5}, {"PB14 PB15"}},
        {"SPI3",   0x40003C00, {apb1, 15},        {51}, {8, 9}, {"PB4 PB5"}, 0, high},
        {"I2C1",   0x40005400, {apb1, 21},        {31, 32}},
        {"I2C2",   0x40005800, {apb1, 22},        {33, 34}},
        {"ADC2",   0x40012800, {adc, 10},         {18}, {}, {adc_pins}},
        {"ADC1",   0x40012400, {adc, 9},          {18}, {1}, {adc_pins}},
        {"ADC3",   0x40013C00, {adc, 15},         {47}, {12},
            {"PA0 PA1 PA2 PA3 PF6 PF7 PF8 PF9 PF10 - PC0 PC1 PC2 PC3"}, 0, high},
        {"TIM1",   0x40012C00, {apb2_timers, 11}, {24, 25, 26, 27}, {5, 2, 3, 6, 4, 4, 4},
            {"PA8 PA9 PA10 PA11 PA12 PB12 PB13 PB14 PB15", "PA8 PA9 PA10 PA11 PA12 PA6 PA7 PB0 PB1",
             "", "PE9 PE11 PE13 PE14 PE7 PE15 PE8 PE10 PE12"}, 6},
        {"TIM2",   0x40000000, {apb1_timers, 0},  {28, 28, 28, 28}, {2, 5, 7, 1, 7},
            {"PA0 PA1 PA2 PA3 PA0", "PA15 PB3 PA2 PA3 PA15", "PA0 PA1 PB10 PB11 PA0",
             "PA15 PB3 PB10 PB11 PA15"}, 8},
        {"TIM3",   0x40000400, {apb1_timers, 1},  {29, 29, 29, 29}, {3, 6, 0, 2, 3, 0, 6},
            {"PA6 PA7 PB0 PB1 PD2", "", "PB4 PB5 PB0 PB1 PD2", "PC6 PC7 PC8 PC9 PD2"}, 10},
        {"TIM4",   0x40000800, {apb1_timers, 2},  {30, 30, 30, 30}, {7, 1, 4, 5},
            {"PB6 PB7 PB8 PB9 PE0", "PD12 PD13 PD14 PD15 PE0"}, 12},
        {"TIM5",   0x40000C00, {apb1_timers, 3},  {50, 50, 50, 50}, {9, 12, 11, 9, 8, 0, 8},
            {"PA0 PA1 PA2 PA3"}, 0, high},
        {"TIM6",   0x40001000, {apb1_timers, 4},  {54, 54}, {10}, {}, 0, high},
        {"TIM7",   0x40001400, {apb1_timers, 5},  {55, 55}, {11}, {}, 0, high},
        {"TIM8",   0x40013400, {apb2_timers, 13}, {43, 44, 45, 46}, {8, 10, 12, 8, 9, 9, 9},
            {"PC6 PC7 PC8 PC9 PA0 PA6 PA7 PB0 PB1"}, 0, high},

        {.name = "the signature's", .base = 0x1FFFF7E0, .size = 0x30},

        // These have no model.
        {.name = "USB", .base = 0x40005C00},
        {.name = "USB's memory", .base = 0x40006000},
        {.name = "DAC", .base = 0x40007400, .least = high},
        {.name = "SDIO", .base = 0x40018000, .least = high},
        {.name = "FSMC", .base = 0x60000000, .least = high, .size = 0x40001000},
        {.name = "TIM9 to TIM11", .base = 0x40014C00, .least = extra, .size = 0xC00},
        {.name = "TIM12 to TIM14", .base = 0x40001800, .least = extra, .size = 0xC00},
        {.name = "ST's ROM", .base = 0x1FFFF000, .size = 0x800},
        {.name = "ST's ROM", .base = 0x1FFFE000, .least = extra, .size = 0x1000},
        {.name = "an unknown", .base = 0x40000000, .size = 0x04000000},
        {.name = "an unknown", .base = 0xE0000000, .size = 0x00100000},
    };
    // clang-format on
    return blocks;
}

std::span<const char* const> f103_irq_names(Density density) {
    // clang-format off
    static constexpr std::array names{
        "WWDG", "PVD", "TAMPER", "RTC", "FLASH", "RCC", "EXTI0", "EXTI1", "EXTI2", "EXTI3", "EXTI4",
        "DMA1_Channel1", "DMA1_Channel2", "DMA1_Channel3", "DMA1_Channel4", "DMA1_Channel5",
        "DMA1_Channel6", "DMA1_Channel7", "ADC1_2", "USB_HP_CAN_TX", "USB_LP_CAN_RX0", "CAN_RX1",
        "CAN_SCE", "EXTI9_5", "TIM1_BRK", "TIM1_UP", "TIM1_TRG_COM", "TIM1_CC", "TIM2", "TIM3",
        "TIM4", "I2C1_EV", "I2C1_ER", "I2C2_EV", "I2C2_ER", "SPI1", "SPI2", "USART1", "USART2",
        "USART3", "EXTI15_10", "RTC_Alarm", "USBWakeUp", "TIM8_BRK", "TIM8_UP", "TIM8_TRG_COM",
        "TIM8_CC", "ADC3", "FSMC", "SDIO", "TIM5", "SPI3", "UART4", "UART5", "TIM6", "TIM7",
        "DMA2_Channel1", "DMA2_Channel2", "DMA2_Channel3", "DMA2_Channel4_5"};
    // clang-format on
    constexpr std::size_t in_medium_density = 43;
    return std::span{names}.first(density == Density::medium ? in_medium_density : names.size());
}

TimerDescription f103_timer(unsigned number) {
    using enum TimerDescription::Kind;
    const std::array<TimerDescription, 8> timers{{{1, advanced, {5, 2, 3, 4}},
                                                  {2, general, {1, 8, 3, 4}},
                                                  {3, general, {1, 2, 5, 4}},
                                                  {4, general, {1, 2, 3, 8}},
                                                  {5, general, {2, 3, 4, 8}},
                                                  {6, basic},
                                                  {7, basic},
                                                  {8, advanced, {1, 2, 4, 5}}}};
    return timers.at(number - 1);
}

AdcDescription f103_adc(unsigned number) {
    constexpr auto cc = timer_channel;
    constexpr auto trgo = timer_output;
    if (number == 3) {
        return {number,
                {cc(3, 1), cc(2, 3), cc(1, 3), cc(8, 1), trgo(8), cc(5, 1), cc(5, 3)},
                {trgo(1), cc(1, 4), cc(4, 3), cc(8, 2), cc(8, 4), trgo(5), cc(5, 4)}};
    }
    return {number,
            {cc(1, 1), cc(1, 2), cc(1, 3), cc(2, 2), trgo(3), cc(4, 4), exti_event(11)},
            {trgo(1), cc(1, 4), trgo(2), cc(2, 1), cc(3, 4), trgo(4), exti_event(15)}};
}

}  // namespace liftbench::emulator::stm32f1
