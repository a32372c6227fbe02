#include "emulator/stm32f1/flash_controller.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32f1 {
namespace {

namespace fpec {
constexpr std::uint32_t acr = 0x00, keyr = 0x04, optkeyr = 0x08, sr = 0x0C, cr = 0x10, ar = 0x14;
constexpr std::uint32_t second_bank = 0x40;
// The last two tell of no protection, and of the option bytes as delivered.
constexpr std::array<Register, 4> registers{
    {{acr, 0x1F, 0x10}, {optkeyr}, {0x1C, 0, 0x03FFFFFC}, {0x20, 0, 0xFFFFFFFF}}};
constexpr std::array<Register, 4> bank_registers{
    {{keyr}, {sr}, {cr, 0x1487, 0x80}, {ar, 0xFFFFFFFF}}};
constexpr unsigned pg = 0, per = 1, mer = 2, strt = 6, lock = 7, errie = 10, eopie = 12;
constexpr unsigned bsy = 0, pgerr = 2, eop = 5;
constexpr std::uint32_t option_operations = 0x30;
}  // namespace fpec

constexpr std::uint32_t bank_size = 512 * 1024;
constexpr std::uint32_t most_with_small_pages = 128 * 1024;

// The longest times in the data sheet.
constexpr Duration erase_time = 40ms;
constexpr Duration program_time = 70us;

}  // namespace

FlashController::FlashController(Chip& chip, FlashMemory& flash, const ClockTree& clocks)
    : Peripheral{chip, fpec::registers}, flash_{flash}, clocks_{clocks} {
    flash.bank_size = bank_size;
    for (Register each : fpec::bank_registers) {
        add_register(each);
        each.offset += fpec::second_bank;
        if (flash.bytes().size() > bank_size) add_register(each);
    }
}

void FlashController::reset() {
    reset_registers();
    half_unlocked_bank_.reset();
    busy_bank_.reset();
    flash_.wait_states = 0;
}

std::uint32_t FlashController::bank_of(std::uint32_t address) {
    return address - flash_address < bank_size ? 0 : fpec::second_bank;
}

std::optional<std::uint32_t> FlashController::peek(std::uint32_t offset) {
    if (offset == fpec::acr) return reg(offset) | as_bit(has_bit(reg(offset), 4), 5);
    return Peripheral::peek(offset);
}

std::uint32_t FlashController::widen(std::uint32_t byte_offset, unsigned size,
                                     std::uint32_t value) {
    const bool is_status = (byte_offset & ~3U) % fpec::second_bank == fpec::sr;
    return merged(is_status ? 0 : peek(byte_offset & ~3U).value_or(0), byte_offset, size, value);
}

bool FlashController::write(std::uint32_t offset, std::uint32_t value) {
    if (!has_register(offset)) return false;
    const std::uint32_t bank = offset & fpec::second_bank;
    switch (offset - bank) {
    case fpec::keyr: write_key(bank, value); break;
    case fpec::optkeyr: return false;
    case fpec::sr: reg(offset) &= ~value | 1U << fpec::bsy; break;
    case fpec::cr: write_control(bank, value); return (value & fpec::option_operations) == 0;
    default: keep(offset, value); break;
    }
    flash_.wait_states = reg(fpec::acr) & 7;
    check_clocks();
    return true;
}

void FlashController::check_clocks() {
    const unsigned needed = (std::max(clocks_.system_hz(), 1U) - 1) / 24'000'000;
    if (flash_.wait_states < needed) {
        chip_.fail(fmt::format(
            "the flash has {} wait states, and needs {} at {} MHz; set LATENCY in FLASH_ACR first",
            flash_.wait_states, needed, clocks_.system_hz() / 1e6));
    }
    if (flash_.busy() && !clocks_.internal_oscillator_on())
        chip_.fail("the flash cannot be erased or written while HSI is off");
}

void FlashController::write_key(std::uint32_t bank, std::uint32_t value) {
    const bool second = std::exchange(half_unlocked_bank_, std::nullopt) == bank;
    if (value != (second ? 0xCDEF89AB : 0x45670123))
        return chip_.bus_error(0x40022000 + bank + fpec::keyr,
                               "a wrong key in FLASH_KEYR locks the flash until reset");
    if (second) {
        reg(bank + fpec::cr) &= ~(1U << fpec::lock);
    } else {
        half_unlocked_bank_ = bank;
    }
}

void FlashController::write_control(std::uint32_t bank, std::uint32_t value) {
    if (has_bit(reg(bank + fpec::cr), fpec::lock)) {
        if ((value & 0x47) != 0) chip_.note("FLASH_CR is locked; write both keys to FLASH_KEYR");
        return;
    }
    keep(bank + fpec::cr, value);
    if (!has_bit(value, fpec::strt)) return;
    const std::size_t size = flash_.bytes().size();
    const std::uint32_t address = reg(bank + fpec::ar);
    FlashOperation erase{true};
    if (has_bit(value, fpec::mer)) {
        erase.address = flash_address + (bank == 0 ? 0 : bank_size);
        erase.size = bank == 0 ? std::min<std::size_t>(size, bank_size) : size - bank_size;
    } else if (has_bit(value, fpec::per) && address - flash_address < size &&
               bank_of(address) == bank) {
        const std::uint32_t page = size > most_with_small_pages ? 2048 : 1024;
        erase = {true, address / page * page, page};
    } else {
        return chip_.note(
            "STRT erases nothing without PER and an address of the flash in FLASH_AR");
    }
    std::ranges::fill(begin(erase, erase_time), 0xFF);
}

void FlashController::store(std::uint32_t address, unsigned size, std::uint32_t value) {
    if (address < flash_address || !has_bit(reg(bank_of(address) + fpec::cr), fpec::pg)) {
        return chip_.bus_error(address,
                               fmt::format("a write to 0x{:08X}, which is flash{}", address,
                                           address < flash_address ? "; is it a null pointer?"
                                                                   : ", without PG in FLASH_CR"));
    }
    if (size != 2 || address % 2 != 0) {
        return chip_.bus_error(
            address,
            fmt::format(
                "a write of {} bytes to flash at 0x{:08X}; it takes aligned half-words only", size,
                address));
    }
    const auto before = flash_.bytes().subspan(address - flash_address, 2);
    if ((before[0] & before[1]) != 0xFF && (value & 0xFFFF) != 0) {
        reg(bank_of(address) + fpec::sr) |= 1U << fpec::pgerr;
        changed();
        return chip_.note("a write to flash that was not erased sets PGERR, and changes nothing");
    }
    const auto cell = begin({false, address, 2}, program_time);
    cell[0] = static_cast<std::uint8_t>(value);
    cell[1] = static_cast<std::uint8_t>(value >> 8);
}

std::span<std::uint8_t> FlashController::begin(const FlashOperation& operation, Duration takes) {
    advance();
    busy_bank_ = bank_of(operation.address);
    reg(*busy_bank_ + fpec::sr) |= 1U << fpec::bsy;
    changed();
    const std::span<std::uint8_t> bytes = flash_.begin(operation, takes);
    check_clocks();
    return bytes;
}

void FlashController::advance() {
    if (const std::optional<std::uint32_t> bank = std::exchange(busy_bank_, std::nullopt))
        reg(*bank + fpec::sr) = (reg(*bank + fpec::sr) & ~(1U << fpec::bsy)) | 1U << fpec::eop;
}

std::uint32_t FlashController::interrupts() const {
    const auto raises = [this](std::uint32_t bank) {
        if (!has_register(bank + fpec::sr)) return false;
        const std::uint32_t status = reg(bank + fpec::sr);
        const std::uint32_t control = reg(bank + fpec::cr);
        return (has_bit(status, fpec::eop) && has_bit(control, fpec::eopie)) ||
               (has_bit(status, fpec::pgerr) && has_bit(control, fpec::errie));
    };
    return as_bit(raises(0) || raises(fpec::second_bank), 0);
}

}  // namespace liftbench::emulator::stm32f1
