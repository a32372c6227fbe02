// What one conversion of an ADC takes and gives.

#include <algorithm>
#include <cmath>

#include "emulator/stm32g4/adc.hpp"
#include "emulator/stm32g4/adc_registers.hpp"

namespace liftbench::emulator::stm32g4 {

unsigned Adc::resolution() const { return 12 - 2 * (reg(adc::cfgr) >> 3 & 3); }

// ROVSE and JOVSE are the first two bits of CFGR2.
unsigned Adc::samples_in(Group group) const {
    return has_bit(reg(adc::cfgr2), group) ? 2U << (reg(adc::cfgr2) >> 2 & 7) : 1;
}

// Sampling and converting each take half a cycle more than a whole number.
Ticks Adc::conversion_ticks(Group group) const {
    constexpr std::array<Ticks, 8> sampling{2, 6, 12, 24, 47, 92, 247, 640};
    const unsigned channel = std::min(channel_of(group), 18U);
    const std::uint32_t choice = reg(adc::smpr1 + channel / 10 * 4) >> channel % 10 * 3 & 7;
    return (sampling.at(choice) + 1 + resolution()) * samples_in(group);
}

// The sensor and the reference have the data sheet's typical values, at 25 °C.
double Adc::volts_on(unsigned channel) const {
    const std::uint32_t control = common_.control();
    const bool is_fifth = number_ == 5;
    if (channel == 18 && number_ != 2) return has_bit(control, adc::vrefen) ? 1.212 : 0;
    if (channel == 17 && number_ % 2 == 1)
        return has_bit(control, adc::vbatsel) ? Pins::supply_volts / 3 : 0;
    if (channel == (is_fifth ? 4 : 16) && (number_ == 1 || is_fifth))
        return has_bit(control, adc::vsensesel) ? 0.7475 : 0;
    return pins_.volts(pin(channel));
}

/// In 12 bits, of which a lower resolution leaves the last 0.
std::uint32_t Adc::measure(unsigned channel) const {
    const auto value = static_cast<std::uint32_t>(
        std::lround(std::clamp(volts_on(channel) / Pins::supply_volts * 4096, 0.0, 4095.0)));
    return value >> (12 - resolution()) << (12 - resolution());
}

// The second and the third watchdog see only the top 8 bits.
void Adc::watch(Group group, unsigned channel, std::uint32_t value) {
    const std::uint32_t control = reg(adc::cfgr);
    for (unsigned index = 0; index < 3; ++index) {
        const bool guards =
            index > 0 ? has_bit(reg(adc::awd2cr + 4 * (index - 1)), channel)
                      : has_bit(control, adc::awd1en + group) &&
                            (!has_bit(control, adc::awd1sgl) || channel == (control >> 26 & 0x1F));
        const std::uint32_t limits = reg(adc::tr1 + 4 * index);
        const std::uint32_t seen = index > 0 ? value >> 4 : value;
        if (guards && (seen < (limits & 0xFFF) || seen > limits >> 16))
            reg(adc::isr) |= 1U << (adc::awd1 + index);
    }
}

// Oversampling knows neither offsets nor alignment. A result with an offset may have a sign.
std::uint32_t Adc::result_of(Group group, unsigned channel, std::uint32_t value) const {
    constexpr unsigned offsetpos = 24, saten = 25, offset_en = 31;
    const unsigned unused_bits = 12 - resolution();
    const bool oversamples = samples_in(group) > 1;
    value >>= unused_bits;
    if (oversamples) {
        const unsigned shift = reg(adc::cfgr2) >> 5 & 0xF;
        value = (value * samples_in(group) + (1U << shift) / 2) >> shift;
    }
    if (has_bit(reg(adc::cfgr2), adc::gain_compensation))
        value = static_cast<std::uint32_t>(std::uint64_t{value} * reg(adc::gcomp) >> 12);
    if (oversamples) return value & 0xFFFF;
    auto result = static_cast<std::int32_t>(value);
    bool has_sign = false;
    for (std::uint32_t index = 0; index < 4; ++index) {
        const std::uint32_t offset = reg(adc::ofr1 + 4 * index);
        if (!has_bit(offset, offset_en) || (offset >> 26 & 0x1F) != channel) continue;
        const auto amount = static_cast<std::int32_t>((offset & 0xFFF) >> unused_bits);
        result += has_bit(offset, offsetpos) ? amount : -amount;
        has_sign = !has_bit(offset, saten);
        if (!has_sign) result = std::clamp(result, 0, 0xFFF >> unused_bits);
        break;
    }
    const unsigned room = (resolution() == 6 ? 8 : 16) - resolution() - (has_sign ? 1 : 0);
    return static_cast<std::uint32_t>(result) << (has_bit(reg(adc::cfgr), adc::align) ? room : 0) &
           0xFFFF;
}

// After an overrun there are no DMA requests, and without OVRMOD the old result stays.
void Adc::store(Group group, std::uint32_t result) {
    std::uint32_t& flags = reg(adc::isr);
    if (group == injected) {
        reg(adc::jdr1 + 4 * state_.groups[injected].rank) = result;
        flags |= 1U << adc::jeoc;
        return;
    }
    flags |= as_bit(has_bit(flags, adc::eoc), adc::ovr) | 1U << adc::eoc | 1U << adc::eosmp;
    if (has_bit(flags, adc::ovr) && !has_bit(reg(adc::cfgr), adc::ovrmod)) return;
    reg(adc::dr) = result;
    state_.dma_request = has_bit(reg(adc::cfgr), adc::dmaen) ||
                         (slave_for(regular) != nullptr && (common_.control() & adc::mdma) != 0);
}

}  // namespace liftbench::emulator::stm32g4
