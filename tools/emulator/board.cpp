#include "board.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/images/elf_file.hpp>

namespace liftbench::emulator {
namespace {

// Flags of RCC_CSR. Every reset pulses the pin.
constexpr std::uint32_t by_pin = 1U << 26;
constexpr std::uint32_t by_power = by_pin | 1U << 27;
constexpr std::uint32_t by_software = by_pin | 1U << 28;
constexpr std::uint32_t by_watchdog = by_pin | 1U << 29;

constexpr std::size_t most_notes = 20;
constexpr Duration longest_stretch = 10ms;

/// Most interrupt handlers end sooner, so they do not hide the loop that they interrupt.
constexpr std::int64_t long_run_cycles = 256;
constexpr Duration spinning_after = 20ms;

/// The byte and the bit that an address in a bit-band region stands for.
struct BandedBit {
    explicit BandedBit(std::uint32_t address)
        : byte{(address & 0xF0000000) | (address & 0x01FFFFFF) / 32}, position{address / 4 % 8} {}

    static bool covers(std::uint32_t address) {
        return address >> 25 == 0x11 || address >> 25 == 0x21;
    }
    bool in_ram() const { return byte >> 28 == 2; }
    std::uint32_t word() const { return byte & ~3U; }
    unsigned position_in_word() const { return byte % 4 * 8 + position; }

    std::uint32_t byte;
    unsigned position;
};

}  // namespace

Board::Board(std::span<std::uint8_t> flash, const board::Identity& outside,
             std::vector<std::filesystem::path> symbol_files)
    : lasting_{.flash = flash,
               .crystal = outside.model == board::Model::blue_pill,
               .bus_bitrate = outside.bitrate,
               .serial = {.usart = outside.model == board::Model::blue_pill ? 1 : 2,
                          .baud = outside.baud}},
      symbol_files_{std::move(symbol_files)},
      parts_{std::make_unique<Peripherals>(static_cast<Chip&>(*this), lasting_)},
      core_{*this, flash} {}

void Board::start(ResetCause cause) {
    if (cause == ResetCause::power) {
        lasting_.reset_flags = 0;
        for (std::uint8_t& byte : core_.ram()) byte = static_cast<std::uint8_t>(random_() >> 8);
    }
    failure_.reset();
    beyond_model_ = false;
    before_watchdog_.reset();
    running_ = true;
    cut_ = false;
    lasting_.serial.to_board.clear();
    reset(cause == ResetCause::power ? by_power : by_pin);
}

void Board::power_off() {
    parts_->flash.interrupt(random_);
    running_ = false;
}

void Board::reset(std::uint32_t flags) {
    parts_->flash.interrupt(random_);
    lasting_.reset_flags = (lasting_.reset_flags & ~1U) | flags;
    parts_ = std::make_unique<Peripherals>(static_cast<Chip&>(*this), lasting_);
    parts_->flash.on_operation = [this](const FlashOperation& operation) {
        const std::size_t offset = operation.address - board::flash_start;
        core_.flash_changed(offset, offset + operation.size);
        cut_ = cut_ || (cuts_power && cuts_power(operation));
    };
    core_.reset(parts_->system);
    busy_place_ = core_.place();
    awake_since_ = time_;
}

Time Board::now() const {
    return in_core_ ? time_ + Duration{core_.cycles() * 1'000'000'000 / core_hz_} : time_;
}

std::int64_t Board::cycles_until(Time time) const {
    return std::min(time - time_, longest_stretch).count() * core_hz_ / 1'000'000'000 + 1;
}

Time Board::stalled_until() const {
    return core_.place() >> 28 == 2 ? Time{0} : parts_->flash.busy_until();
}

void Board::catch_up() {
    if (cut_) return power_off();
    if (parts_->system.reset_requested()) reset(by_software);
    if (parts_->watchdog.bites_at() <= time_) {
        const std::string where = name_of(spinning() ? busy_place_ : core_.place());
        before_watchdog_ = fmt::format("{} at {}", spinning() ? "spun" : "was", where);
        note_state(fmt::format("the watchdog has reset the chip (at {})", where));
        watchdog_bit_ = true;
        reset(by_watchdog);
    }
    if (parts_->next_event() <= time_) parts_->advance();
    parts_->update_lines();
}

Time Board::next_wake() {
    if (running_) catch_up();
    if (!running_) return never;
    return std::min(parts_->next_event(),
                    core_.asleep() ? never : std::max(time_, stalled_until()));
}

void Board::run_until(Time limit) {
    for (Time wake = next_wake(); wake <= limit && time_ < limit; wake = next_wake()) {
        if (wake > time_) {
            time_ = wake;
        } else {
            run_core(std::min(limit, parts_->next_event()));
        }
    }
    time_ = std::max(time_, limit);
    if (!running_) lasting_.serial.to_board.clear();
}

void Board::run_core(Time until) {
    if (core_.sleeping()) awake_since_ = time_;
    core_hz_ = parts_->clocks.core_hz();
    in_core_ = true;
    core_.run(cycles_until(until));
    time_ = std::max(now(), time_ + 1ns);
    in_core_ = false;
    if (!core_.sleeping() && core_.cycles() >= long_run_cycles) busy_place_ = core_.place();
}

/// Stops the core in time for whatever an access has brought about.
void Board::after_access() {
    parts_->update_lines();
    const bool at_once = parts_->system.reset_requested() || parts_->clocks.core_hz() != core_hz_ ||
                         stalled_until() > time_ || cut_;
    core_.lower_limit(at_once ? 0 : cycles_until(parts_->next_event()));
}

std::uint32_t Board::load(std::uint32_t address, unsigned size) {
    if (!BandedBit::covers(address)) {
        const std::uint32_t value = parts_->load(address, size);
        parts_->update_lines();
        return value;
    }
    const BandedBit bit{address};
    return as_bit(bit.in_ram() ? has_bit(core_.ram()[bit.byte & 0xFFFFF], bit.position)
                               : has_bit(parts_->load(bit.word(), 4), bit.position_in_word()),
                  0);
}

void Board::store(std::uint32_t address, unsigned size, std::uint32_t value) {
    const BandedBit bit{address};
    const auto with_bit = [&](std::uint32_t before, unsigned position) {
        return (before & ~(1U << position)) | (value & 1U) << position;
    };
    if (!BandedBit::covers(address)) {
        parts_->store(address, size, value);
    } else if (bit.in_ram()) {
        std::uint8_t& byte = core_.ram()[bit.byte & 0xFFFFF];
        byte = static_cast<std::uint8_t>(with_bit(byte, bit.position));
    } else {
        parts_->store(bit.word(), 4, with_bit(parts_->load(bit.word(), 4), bit.position_in_word()));
    }
    after_access();
}

void Board::store_to_flash(std::uint32_t address, unsigned size, std::uint32_t value) {
    if (!cut_) parts_->flash.store(address, size, value);
    after_access();
}

bool Board::spinning() const { return !core_.sleeping() && time_ - awake_since_ >= spinning_after; }

std::string Board::activity() const {
    if (before_watchdog_)
        return fmt::format("it {} until its watchdog reset it", *before_watchdog_);
    if (spinning()) return "it spins at " + name_of(busy_place_);
    return fmt::format("it {} at {}", core_.sleeping() ? "waits for an interrupt" : "runs",
                       place());
}

std::string Board::name_of(std::uint32_t address) const {
    for (const std::filesystem::path& file : symbol_files_) {
        if (const std::optional<std::string> name = bench::function_at(file, address))
            return fmt::format("0x{:08X} in {}", address, *name);
    }
    return fmt::format("0x{:08X}", address);
}

bool Board::is_new(const std::string& text) {
    return noted_.size() < most_notes && noted_.insert(text).second;
}

void Board::note(const std::string& text) {
    if (is_new(text)) notes_.push_back(fmt::format("{} (at {})", text, place()));
}

void Board::note_state(const std::string& text) {
    if (is_new(text)) notes_.push_back(text);
}

void Board::fail(const std::string& text) {
    if (!failure_) failure_ = fmt::format("{} (at {})", text, place());
    running_ = false;
    core_.lower_limit(0);
}

void Board::not_modelled(const std::string& what) {
    if (!failure_) beyond_model_ = true;
    fail("the emulator does not model " + what);
}

}  // namespace liftbench::emulator
