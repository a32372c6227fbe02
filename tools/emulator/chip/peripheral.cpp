#include "emulator/chip/peripheral.hpp"

#include <algorithm>
#include <utility>

namespace liftbench::emulator {

Peripheral::Peripheral(Chip& chip, std::span<const Register> registers) : chip_{chip} {
    for (const Register& each : registers) add_register(each);
}

void Peripheral::add_register(const Register& added) {
    words_.resize(std::max<std::size_t>(words_.size(), added.offset / 4 + 1));
    words_[added.offset / 4] = {added.at_reset, added.writable, added.at_reset, true};
}

void Peripheral::reset_registers() {
    for (Word& word : words_) word.value = word.at_reset;
    changed();
}

std::optional<std::uint32_t> Peripheral::peek(std::uint32_t offset) {
    return has_register(offset) ? std::optional{reg(offset)} : std::nullopt;
}

bool Peripheral::keep(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    Word& word = words_[offset / 4];
    word.value ^= (word.value ^ value) & word.writable;
    return true;
}

Time Peripheral::never_if_held(std::uint32_t offset, std::uint32_t value) const {
    return has_register(offset) && ((reg(offset) ^ value) & words_[offset / 4].writable) == 0
               ? never
               : at_once;
}

std::uint32_t Peripheral::widen(std::uint32_t /*byte_offset*/, unsigned size, std::uint32_t value) {
    return (value & size_mask(size)) * (0xFFFFFFFFU / size_mask(size));
}

std::uint32_t Peripheral::merged(std::uint32_t word, std::uint32_t byte_offset, unsigned size,
                                 std::uint32_t value) {
    const unsigned shift = byte_offset % 4 * 8;
    return (word & ~(size_mask(size) << shift)) | (value & size_mask(size)) << shift;
}

void Peripheral::set_clock(std::uint32_t hz) {
    if (hz == clock_.hz()) return;
    clock_.set(chip_.now(), hz);
    rewired();
    changed();
}

void Peripheral::route(std::vector<Pin> pins) {
    if (pins == routes_) return;
    routes_ = std::move(pins);
    rewired();
    changed();
}

}  // namespace liftbench::emulator
