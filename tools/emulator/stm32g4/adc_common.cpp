#include <algorithm>
#include <utility>

#include "emulator/stm32g4/adc.hpp"
#include "emulator/stm32g4/adc_registers.hpp"

namespace liftbench::emulator::stm32g4 {

AdcCommon::AdcCommon(Chip& chip, std::function<void()> on_change)
    : Peripheral{chip, std::array<Register, 3>{{{adc::csr}, {adc::ccr, 0x1FFEF1F}, {adc::cdr}}}},
      on_change_{std::move(on_change)} {}

std::uint32_t AdcCommon::control() const { return reg(adc::ccr); }

// CSR and CDR show the master's register in their low half, and the slave's in the other.
std::optional<std::uint32_t> AdcCommon::peek(std::uint32_t offset) {
    if (offset != adc::csr && offset != adc::cdr) return Peripheral::peek(offset);
    const std::uint32_t shown = offset == adc::csr ? adc::isr : adc::dr;
    const bool packs_bytes = offset == adc::cdr && (control() & adc::mdma) == adc::mdma;
    return members[0]->peek(shown).value_or(0) | members[1]->peek(shown).value_or(0)
                                                     << (packs_bytes ? 8 : 16);
}

void AdcCommon::was_read(std::uint32_t offset) {
    if (offset != adc::cdr || (control() & adc::mdma) == 0) return;
    for (Adc* const each : std::span{members}.first(2)) each->was_read(adc::dr);
}

Time AdcCommon::reads_same_until(std::uint32_t offset) {
    return offset == adc::cdr ? members[0]->reads_same_until(adc::dr) : never;
}

bool AdcCommon::write(std::uint32_t offset, std::uint32_t value) {
    constexpr std::array<std::uint32_t, 4> modelled_dual_modes{0, 1, 5, 6};
    if (!keep(offset, value)) return false;
    on_change_();
    return std::ranges::count(modelled_dual_modes, control() & 0x1F) > 0;
}

std::uint32_t AdcCommon::adc_hz(std::uint32_t kernel_hz, std::uint32_t core_hz) const {
    constexpr std::array<std::uint32_t, 12> dividers{1, 2, 4, 6, 8, 10, 12, 16, 32, 64, 128, 256};
    const std::uint32_t mode = control() >> 16 & 3;
    return mode != 0 ? core_hz >> (mode - 1)
                     : kernel_hz / dividers.at(std::min(control() >> 18 & 0xF, 11U));
}

}  // namespace liftbench::emulator::stm32g4
