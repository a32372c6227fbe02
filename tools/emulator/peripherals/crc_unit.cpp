#include "emulator/peripherals/crc_unit.hpp"

#include <algorithm>
#include <utility>

namespace liftbench::emulator {
namespace {

namespace crc {
constexpr std::uint32_t dr = 0x00, idr = 0x04, cr = 0x08, init = 0x10, pol = 0x14;
constexpr std::uint32_t usual_polynomial = 0x04C11DB7;
constexpr std::array<Register, 3> fixed{{{dr, 0, ~0U}, {idr, 0xFF}, {cr}}};
constexpr std::array<Register, 5> programmable{
    {{dr, 0, ~0U}, {idr, ~0U}, {cr, 0xF8}, {init, ~0U, ~0U}, {pol, ~0U, usual_polynomial}}};
constexpr unsigned rev_out = 7;

/// Reverses each group of so many bits.
std::uint32_t reflected(std::uint32_t value, unsigned group) {
    std::uint32_t result = 0;
    for (unsigned bit = 0; bit < 32 / group * group; ++bit)
        result |= as_bit(has_bit(value, bit), bit / group * group + group - 1 - bit % group);
    return result;
}
}  // namespace crc

}  // namespace

CrcUnit::CrcUnit(Chip& chip, bool programmable)
    : Peripheral{chip, programmable ? std::span<const Register>{crc::programmable} : crc::fixed},
      programmable_{programmable} {}

unsigned CrcUnit::width() const { return std::array{32U, 16U, 8U, 7U}.at(reg(crc::cr) >> 3 & 3); }

std::optional<std::uint32_t> CrcUnit::peek(std::uint32_t offset) {
    if (offset != crc::dr) return Peripheral::peek(offset);
    const std::uint32_t sum = reg(crc::dr) & ~0U >> (32 - width());
    return has_bit(reg(crc::cr), crc::rev_out) ? crc::reflected(sum, width()) : sum;
}

std::uint32_t CrcUnit::widen(std::uint32_t byte_offset, unsigned size, std::uint32_t value) {
    if (byte_offset >= crc::idr)
        return merged(has_register(byte_offset) ? reg(byte_offset) : 0, byte_offset, size, value);
    if (!programmable_) chip_.not_modelled("a write of less than a word to CRC_DR");
    write_size_ = size;
    return value & size_mask(size);
}

bool CrcUnit::write(std::uint32_t offset, std::uint32_t value) {
    const unsigned size = std::exchange(write_size_, 4);
    if (!keep(offset, value)) return false;
    if (offset == crc::dr) add(value, 8 * size);
    if (offset == crc::init || (offset == crc::cr && has_bit(value, 0)))
        reg(crc::dr) = programmable_ ? reg(crc::init) : ~0U;
    return true;
}

void CrcUnit::add(std::uint32_t value, unsigned bits) {
    if (const std::uint32_t reflection = reg(crc::cr) >> 5 & 3; reflection != 0)
        value = crc::reflected(value, std::min(4U << reflection, bits));
    const std::uint32_t polynomial = programmable_ ? reg(crc::pol) : crc::usual_polynomial;
    std::uint32_t& sum = reg(crc::dr);
    while (bits-- > 0)
        sum = sum << 1 ^ (has_bit(sum, width() - 1) != has_bit(value, bits) ? polynomial : 0);
}

}  // namespace liftbench::emulator
