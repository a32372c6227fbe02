#include "emulator/stm32g4/flash_controller.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace liftbench::emulator::stm32g4 {
namespace {

namespace flash {
constexpr std::uint32_t base = 0x40022000;
constexpr std::uint32_t acr = 0x00, keyr = 0x08, optkeyr = 0x0C, sr = 0x10, cr = 0x14, eccr = 0x18;
// From 0x20 on, these tell of the option bytes as delivered, which protect nothing.
constexpr std::array<Register, 17> registers{{{acr, 0x47F0F, 0x40601},
                                              {keyr},
                                              {optkeyr},
                                              {sr},
                                              {cr, 0xF7048BFF, 0xC0000000},
                                              {eccr, 1U << 24},
                                              {0x20, 0, 0xFFEFF8AA},
                                              {0x24, 0, 0xFFFFFFFF},
                                              {0x28, 0, 0x00FF0000},
                                              {0x2C, 0, 0xFF00FFFF},
                                              {0x30, 0, 0xFF00FFFF},
                                              {0x44, 0, 0xFFFFFFFF},
                                              {0x48, 0, 0x00FF0000},
                                              {0x4C, 0, 0xFF00FFFF},
                                              {0x50, 0, 0xFF00FFFF},
                                              {0x70, 0, 0xFF00FF00},
                                              {0x74, 0, 0xFF00FF00}}};
constexpr unsigned icen = 9, dbg_swen = 18;
constexpr unsigned pg = 0, per = 1, mer1 = 2, bker = 11, mer2 = 15, strt = 16, optstrt = 17;
constexpr unsigned fstpg = 18, eopie = 24, errie = 25, obl_launch = 27, optlock = 30, lock = 31;
constexpr unsigned eop = 0, operr = 1, progerr = 3, pgaerr = 5, sizerr = 6, pgserr = 7, bsy = 16;
constexpr unsigned bk_ecc = 21, eccd = 31;
constexpr std::uint32_t errors = 0x3F8, ecc_flags = 0xF0000000;

constexpr std::uint32_t page_size = 2048;

// The longest times in the data sheet.
constexpr Duration erase_time = 24'600us;
constexpr Duration program_time = 91us;
}  // namespace flash

}  // namespace

FlashController::FlashController(Chip& chip, FlashMemory& flash, const ClockTree& clocks,
                                 const PowerControl& power)
    : Peripheral{chip, flash::registers}, flash_{flash}, clocks_{clocks}, power_{power} {
    flash.bank_size = static_cast<std::uint32_t>(flash.bytes().size() / 2);
    flash.has_ecc = true;
}

void FlashController::reset() {
    reset_registers();
    half_unlocked_.reset();
    first_word_.reset();
    flash_.wait_states = 0;
}

std::uint32_t FlashController::widen(std::uint32_t byte_offset, unsigned size,
                                     std::uint32_t value) {
    const std::uint32_t offset = byte_offset & ~3U;
    const bool has_flags = offset == flash::sr || offset == flash::eccr;
    return merged(has_flags ? 0 : peek(offset).value_or(0), byte_offset, size, value);
}

bool FlashController::write(std::uint32_t offset, std::uint32_t value) {
    switch (offset) {
    case flash::keyr:
    case flash::optkeyr: write_key(offset, value); return true;
    case flash::sr: reg(offset) &= ~value | 1U << flash::bsy; return true;
    case flash::cr:
        write_control(value);
        return !has_bit(value, flash::optstrt) && !has_bit(value, flash::obl_launch);
    case flash::eccr: reg(offset) &= ~(value & flash::ecc_flags); return keep(offset, value);
    case flash::acr: break;
    default: return false;
    }
    if (!has_bit(value, flash::dbg_swen))
        chip_.note(
            "DBG_SWEN in FLASH_ACR is cleared, so a probe can reach the chip only under reset");
    keep(offset, value);
    // The instruction cache hides the wait states.
    flash_.wait_states = has_bit(value, flash::icen) ? 0 : value & 0xF;
    check_clocks();
    return true;
}

void FlashController::check_clocks() {
    const std::uint32_t hz_per_state = power_.in_low_range() ? 13'000'000 : 34'000'000;
    const unsigned needed = (std::max(clocks_.core_hz(), 1U) - 1) / hz_per_state;
    const unsigned present = reg(flash::acr) & 0xF;
    if (present >= needed) return;
    chip_.fail(fmt::format(
        "the flash has {} wait states, and needs {} at {} MHz; set LATENCY in FLASH_ACR first",
        present, needed, clocks_.core_hz() / 1e6));
}

void FlashController::write_key(std::uint32_t offset, std::uint32_t value) {
    const bool of_options = offset == flash::optkeyr;
    const std::array keys =
        of_options ? std::array{0x08192A3BU, 0x4C5D6E7FU} : std::array{0x45670123U, 0xCDEF89ABU};
    const bool second = std::exchange(half_unlocked_, std::nullopt) == offset;
    if (value != keys[second ? 1 : 0])
        return chip_.bus_error(flash::base + offset, "a wrong key locks the flash until reset");
    if (second) {
        reg(flash::cr) &= ~(1U << (of_options ? flash::optlock : flash::lock));
    } else {
        half_unlocked_ = offset;
    }
}

void FlashController::write_control(std::uint32_t value) {
    if (has_bit(reg(flash::cr), flash::lock)) {
        if (has_bit(value, flash::pg) || has_bit(value, flash::strt))
            chip_.note("FLASH_CR is locked; write both keys to FLASH_KEYR");
        return;
    }
    keep(flash::cr, value | (reg(flash::cr) & 1U << flash::optlock));
    first_word_.reset();
    if (!has_bit(value, flash::strt) || !may_begin()) return;
    const unsigned banks =
        as_bit(has_bit(value, flash::mer1), 0) + as_bit(has_bit(value, flash::mer2), 0);
    if (has_bit(value, flash::per) == (banks > 0) || has_bit(value, flash::pg))
        return refuse(flash::pgserr, "STRT needs either PER or a MER bit, and no PG");
    const bool in_second = banks > 0 ? !has_bit(value, flash::mer1) : has_bit(value, flash::bker);
    FlashOperation erase{true, flash_address + (in_second ? flash_.bank_size : 0),
                         std::size_t{banks} * flash_.bank_size};
    if (banks == 0) {
        erase.address += (value >> 3 & 0x7F) * flash::page_size % flash_.bank_size;
        erase.size = flash::page_size;
    }
    std::ranges::fill(begin(erase, flash::erase_time), 0xFF);
}

// A write that the flash refuses is no bus error on this chip.
void FlashController::store(std::uint32_t address, unsigned size, std::uint32_t value) {
    const std::optional<FirstWord> first = std::exchange(first_word_, std::nullopt);
    const std::uint32_t control = reg(flash::cr);
    if (address < flash_address ||
        !(has_bit(control, flash::pg) || has_bit(control, flash::fstpg))) {
        refuse(flash::pgserr, fmt::format("a write to 0x{:08X}, which is flash{}", address,
                                          address < flash_address ? "; is it a null pointer?"
                                                                  : ", without PG in FLASH_CR"));
    } else if (size != 4) {
        refuse(flash::sizerr, "the flash takes two words at a time, and no single bytes");
    } else if (first ? address != first->address + 4 : address % 8 != 0) {
        refuse(flash::pgaerr, "the flash takes two words at a time, at a multiple of 8");
    } else if (first) {
        program(*first, value);
    } else {
        first_word_ = {address, value};
    }
}

void FlashController::program(FirstWord first, std::uint32_t second) {
    if (!may_begin()) return;
    const auto before = flash_.bytes().subspan(first.address - flash_address, 8);
    const bool erased = std::ranges::count(before, 0xFF) == 8 && !flash_.is_torn(first.address);
    if (!erased && (first.value | second) != 0)
        return refuse(flash::progerr, "a write to flash that was not erased");
    std::ranges::copy(std::bit_cast<std::array<std::uint8_t, 8>>(std::array{first.value, second}),
                      begin({false, first.address, 8}, flash::program_time).begin());
}

bool FlashController::may_begin() {
    const bool clean = (reg(flash::sr) & flash::errors) == 0;
    if (!clean) refuse(flash::pgserr, "FLASH_SR still has an earlier error; clear it first");
    return clean;
}

std::span<std::uint8_t> FlashController::begin(const FlashOperation& operation, Duration takes) {
    reg(flash::sr) |= 1U << flash::bsy;
    changed();
    return flash_.begin(operation, takes);
}

void FlashController::refuse(unsigned flag, const std::string& why) {
    reg(flash::sr) |= 1U << flag | as_bit(has_bit(reg(flash::cr), flash::errie), flash::operr);
    changed();
    chip_.note("the flash changes nothing, and flags an error: " + why);
}

bool FlashController::flag_ecc_error(std::uint32_t address) {
    std::uint32_t& ecc = reg(flash::eccr);
    if (has_bit(ecc, flash::eccd)) return false;
    const std::uint32_t offset = address % flash_address & ~7U;
    ecc = (ecc & 1U << 24) | 1U << flash::eccd | offset % flash_.bank_size |
          as_bit(offset >= flash_.bank_size, flash::bk_ecc);
    return true;
}

Time FlashController::next_event() const {
    return has_bit(reg(flash::sr), flash::bsy) ? flash_.busy_until() : never;
}

// EOP is set only while its interrupt is enabled.
void FlashController::advance() {
    reg(flash::sr) &= ~(1U << flash::bsy);
    reg(flash::sr) |= as_bit(has_bit(reg(flash::cr), flash::eopie), flash::eop);
}

// EOPIE and ERRIE lie 24 bits above EOP and OPERR.
std::uint32_t FlashController::interrupts() const {
    return as_bit((reg(flash::sr) & reg(flash::cr) >> flash::eopie & 3) != 0, 0);
}

}  // namespace liftbench::emulator::stm32g4
