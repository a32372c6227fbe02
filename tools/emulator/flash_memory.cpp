#include "flash_memory.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace liftbench::emulator {
namespace {

constexpr std::uint32_t flash_base = 0x08000000;
constexpr std::uint32_t flash_page = 1024;

// The longest times in the data sheet.
constexpr Duration erase_time = 40ms;
constexpr Duration program_time = 70us;

constexpr unsigned pg = 0, per = 1, mer = 2, strt = 6;
constexpr unsigned pgerr = 2, eop = 5;

}  // namespace

std::optional<std::uint32_t> FlashMemory::read(std::uint32_t offset) {
    const bool busy = chip_.now() < busy_until_;
    switch (offset) {
    case 0x00: return acr_ | as_bit(has_bit(acr_, 4), 5);
    case 0x0C: return busy ? (sr_ & ~(1U << eop)) | 1 : sr_;
    case 0x10: return cr_;
    case 0x14: return ar_;
    case 0x1C: return 0x03FFFFFC;  // no read protection, and the option bytes as delivered
    case 0x20: return 0xFFFFFFFF;  // no write protection
    default: return std::nullopt;
    }
}

bool FlashMemory::write(std::uint32_t offset, std::uint32_t value) {
    switch (offset) {
    case 0x00: acr_ = value & 0x1F; break;
    case 0x04: write_key(value); break;
    case 0x0C: sr_ &= ~value; break;
    case 0x10:
        write_control(value);
        return (value & 0x1430) == 0;  // neither option bytes nor interrupts
    case 0x14: ar_ = value; break;
    default: return false;
    }
    return true;
}

void FlashMemory::write_key(std::uint32_t value) {
    if (value != (has_first_key_ ? 0xCDEF89AB : 0x45670123))
        return chip_.fail("hard fault: a wrong key in FLASH_KEYR locks the flash until reset");
    if (has_first_key_) cr_ &= ~0x80U;
    has_first_key_ = !has_first_key_;
}

void FlashMemory::write_control(std::uint32_t value) {
    if (locked()) {
        if ((value & 0x47) != 0) chip_.note("FLASH_CR is locked; write both keys to FLASH_KEYR");
        return;
    }
    cr_ = value & 0x87;
    if (!has_bit(value, strt)) return;
    if (has_bit(cr_, mer)) {
        begin({true, flash_base, bytes_.size()}, erase_time);
    } else if (has_bit(cr_, per) && ar_ - flash_base < bytes_.size()) {
        begin({true, ar_ / flash_page * flash_page, flash_page}, erase_time);
    } else {
        return chip_.note(
            "STRT erases nothing without PER and an address of the flash in FLASH_AR");
    }
    std::ranges::fill(changing_, 0xFF);
}

void FlashMemory::store(std::uint32_t address, unsigned size, std::uint32_t value) {
    if (!has_bit(cr_, pg) || address < flash_base) {
        return chip_.fail(fmt::format(
            "hard fault: a write to 0x{:08X}, which is flash{}", address,
            address < flash_base ? "; is it a null pointer?" : ", without PG in FLASH_CR"));
    }
    if (size != 2 || address % 2 != 0) {
        return chip_.fail(
            fmt::format("hard fault: a write of {} bytes to flash at 0x{:08X}; it takes aligned "
                        "half-words only",
                        size, address));
    }
    const auto cell = bytes_.subspan(address - flash_base, 2);
    if ((cell[0] & cell[1]) != 0xFF && (value & 0xFFFF) != 0) {
        sr_ |= 1U << pgerr;
        return chip_.note("a write to flash that was not erased sets PGERR, and changes nothing");
    }
    begin({false, address, 2}, program_time);
    cell[0] = static_cast<std::uint8_t>(value);
    cell[1] = static_cast<std::uint8_t>(value >> 8);
}

// The bytes change at once, since nothing can read them before the operation is over.
void FlashMemory::begin(const FlashOperation& operation, Duration takes) {
    changing_ = bytes_.subspan(operation.address - flash_base, operation.size);
    before_.assign(changing_.begin(), changing_.end());
    busy_until_ = std::max(busy_until_, chip_.now()) + takes;
    sr_ |= 1U << eop;
    if (on_operation) on_operation(operation);
}

void FlashMemory::interrupt(std::minstd_rand& random) {
    if (chip_.now() >= busy_until_) return;
    // The operation is left anywhere from hardly begun to nearly done.
    const auto undone_in_eight = random() % 9;
    for (std::size_t i = 0; i < changing_.size(); ++i) {
        for (unsigned position = 0; position < 8; ++position) {
            if (random() % 8 < undone_in_eight)
                changing_[i] ^=
                    static_cast<std::uint8_t>((changing_[i] ^ before_[i]) & 1U << position);
        }
    }
    busy_until_ = Time{0};
}

}  // namespace liftbench::emulator
