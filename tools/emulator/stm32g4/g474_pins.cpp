// The pins of the STM32G474's peripherals, by ST's data sheet DS12288.

#include <algorithm>
#include <charconv>

#include "emulator/stm32g4/g474_description.hpp"

namespace liftbench::emulator::stm32g4 {
namespace {

struct PinsOfBlock {
    std::string_view block;
    /// Commas part the model's functions. `A9:7` is PA9 with alternate function 7.
    std::string_view pins;
};

// clang-format off
constexpr std::array<PinsOfBlock, 30> pins_of_blocks{{
    {"FDCAN1",  "A12:9 B9:9 D1:9, A11:9 B8:9 D0:9"},
    {"FDCAN2",  "B6:9 B13:9, B5:9 B12:9"},
    {"FDCAN3",  "A15:11 B4:11, A8:11 B3:11"},
    {"LPUART1", "A2:12 B11:8 C1:8 G7:8, A3:12 B10:8 C0:8 G8:8"},
    {"SPI1",    "A6:5 B4:5 G3:5, A7:5 B5:5 G4:5"},
    {"SPI2",    "A10:5 B14:5, A11:5 B15:5"},
    {"SPI3",    "B4:6 C11:6, B5:6 C12:6"},
    {"SPI4",    "E5:5 E13:5, E6:5 E14:5"},
    {"TIM1",    "A8:6 C0:2 E9:2, A9:6 C1:2 E11:2, A10:6 C2:2 E13:2, A11:11 C3:2 E14:2, A12:11 "
                "C4:2 E7:2, A6:6 A14:6 A15:9 B8:12 B10:12 B12:6 C13:2 E15:2, A7:6 A11:6 B13:6 "
                "C13:4 E8:2, A12:6 B0:6 B14:6 E10:2, B1:6 B9:12 B15:4 E12:2 F0:6"},
    {"TIM2",    "A0:1 A5:1 A15:1 D3:2, A1:1 B3:1 D4:2, A2:1 A9:10 B10:1 D7:2, A3:1 A10:10 B11:1"
                " D6:2, A0:14 A5:2 A15:14 D3:2"},
    {"TIM3",    "A6:2 B4:2 C6:2 E2:2, A4:2 A7:2 B5:2 C7:2 E3:2, B0:2 C8:2 E4:2, B1:2 B7:10 C9:2"
                " E5:2, B3:10 D2:2"},
    {"TIM4",    "A11:10 B6:2 D12:2, A12:10 B7:2 D13:2, A13:10 B8:2 D14:2, B9:2 D15:2 F6:2, "
                "A8:10 B3:2 E0:2"},
    {"TIM5",    "A0:2 B2:2 F6:6, A1:2 C12:1 F7:6, A2:2 E8:1 F8:6, A3:2 E9:1 F9:6, B12:2 D11:1 "
                "F6:1"},
    {"TIM8",    "A15:2 B6:5 C6:4, A14:5 B8:10 C7:4, B9:10 C8:4, C9:4 D1:4, A0:10 B6:6, A0:9 "
                "A6:4 A10:11 B7:5 D2:4, A7:4 B3:4 C10:4, B0:4 B4:4 C11:4, B1:4 B5:3 C12:4"},
    {"TIM15",   "A2:9 B14:1 F9:3, A3:9 B15:1 F10:3, , , , A9:9 C5:2, A1:9 B15:2 G9:14"},
    {"TIM16",   "A6:1 A12:1 B4:1 B8:1 E0:4, , , , , B5:1, A13:1 B6:1"},
    {"TIM17",   "A7:1 B5:10 B9:1 E1:4, , , , , A10:1 B4:10, B7:1"},
    {"TIM20",   "B2:3 E2:6 F12:2, C2:6 E3:6 F13:2, C8:6 F2:2 F14:2, E1:6 F3:2 F15:2, E0:6 F11:2"
                " G5:2, F7:2 F9:2 G3:2 G6:2, E4:6 F4:3 G0:2, E5:6 F5:2 G1:2, E6:6 G2:2"},
    {"UART4",   "C10:5, C11:5"},
    {"UART5",   "C12:5, D2:5"},
    {"USART1",  "A9:7 B6:7 C4:7 E0:7 G9:7, A10:7 B7:7 C5:7 E1:7"},
    {"USART2",  "A2:7 A14:7 B3:7 D5:7, A3:7 A15:7 B4:7 D6:7"},
    {"USART3",  "B9:7 B10:7 C10:7 D8:7, B8:7 B11:7 C11:7 D9:7 E15:7"},
    {"ADC1",    ", A0, A1, A2, A3, B14, C0, C1, C2, C3, F0, B12, B1, , B11, B0"},
    {"ADC2",    ", A0, A1, A6, A7, C4, C0, C1, C2, C3, F1, C5, B2, A5, B11, B15, , A4"},
    {"ADC3",    ", B1, E9, E13, E7, B13, E8, D10, D11, D12, D13, D14, B0, , E10, E11, E12"},
    {"ADC4",    ", E14, E15, B12, B14, B15, E8, D10, D11, D12, D13, D14, D8, D9, E10, E11, E12"},
    {"ADC5",    ", A8, A9, , , , E8, D10, D11, D12, D13, D14, D8, D9, E10, E11, E12"},
    {"DAC1",    "A4, A5"},
    {"DAC2",    "A6"},
}};
// clang-format on

}  // namespace

std::vector<PinChoice> g474_pins(std::string_view block) {
    const auto* const found = std::ranges::find(pins_of_blocks, block, &PinsOfBlock::block);
    if (found == pins_of_blocks.end()) return {};
    std::vector<PinChoice> choices;
    unsigned function = 0;
    const char* const end = found->pins.data() + found->pins.size();
    for (const char* next = found->pins.data(); next != end;) {
        const char mark = *next++;
        if (mark == ',') {
            ++function;
        } else if (mark == ':') {
            next = std::from_chars(next, end, choices.back().alternate.emplace()).ptr;
        } else if (mark != ' ') {
            choices.push_back({function, Pin{mark}});
            next = std::from_chars(next, end, choices.back().pin.number).ptr;
        }
    }
    return choices;
}

}  // namespace liftbench::emulator::stm32g4
