#include "rom_loader.hpp"

#include <algorithm>
#include <numeric>

#include <liftbench/firmware/board/uds.hpp>

namespace liftbench::emulator {
namespace {

constexpr char ack = 0x79, nack = 0x1F;
constexpr std::uint8_t get = 0x00, get_version = 0x01, get_id = 0x02, read_memory = 0x11, go = 0x21,
                       write_memory = 0x31, erase_memory = 0x43, extended_erase = 0x44,
                       unprotect = 0x92;

/// From this count of pages on, the extended erase means whole banks.
constexpr std::size_t first_special_count = 0xFFF0, all_banks = 0xFFFF;

}  // namespace

std::string RomLoader::feed(std::uint8_t byte) {
    if (stage_ == Stage::sync) {
        if (byte != 0x7F) return "";
        stage_ = Stage::command;
        return {ack};
    }
    input_.push_back(byte);
    if (input_.size() < expected()) return "";
    next_ = Stage::command;
    std::optional<std::string> answer;
    switch (stage_) {
    case Stage::address: answer = take_address(); break;
    case Stage::length: answer = take_length(); break;
    case Stage::data: answer = command_ == erase_command() ? take_pages() : take_data(); break;
    default: answer = take_command(); break;
    }
    input_.clear();
    stage_ = answer ? next_ : Stage::command;
    return answer ? ack + *answer : std::string{nack};
}

std::size_t RomLoader::expected() const {
    if (stage_ == Stage::address) return 5;
    if (stage_ == Stage::data && command_ == extended_erase) {
        const std::size_t count =
            board::uds::number_in(std::span{input_}.first(std::min<std::size_t>(input_.size(), 2)));
        return input_.size() < 2 || count >= first_special_count ? 3 : 2 * count + 5;
    }
    const bool erase_all = command_ == erase_memory && input_[0] == 0xFF;
    return stage_ == Stage::data && !erase_all ? input_[0] + 3U : 2;
}

/// A single byte is followed by its complement, and several by their XOR.
bool RomLoader::sum_holds() const {
    return std::accumulate(input_.begin(), input_.end(), 0, std::bit_xor{}) ==
           (input_.size() == 2 ? 0xFF : 0);
}

std::uint8_t RomLoader::erase_command() const {
    return family_ == board::Family::stm32g474 ? extended_erase : erase_memory;
}

std::optional<std::string> RomLoader::take_command() {
    const bool is_g474 = family_ == board::Family::stm32g474;
    const char version = is_g474 ? 0x31 : 0x22;
    if (!sum_holds()) return std::nullopt;
    switch (command_ = input_[0]) {
    case get:
        return std::string{8,
                           version,
                           get,
                           get_version,
                           get_id,
                           read_memory,
                           go,
                           write_memory,
                           static_cast<char>(erase_command()),
                           static_cast<char>(unprotect),
                           ack};
    case get_version: return std::string{version, 0, 0, ack};
    case get_id: return std::string{1, 0x04, is_g474 ? '\x69' : '\x10', ack};
    case unprotect:
        std::ranges::fill(flash_, 0xFF);
        is_protected_ = false;
        next_ = Stage::sync;
        return std::string{ack};
    case read_memory:
    case go:
    case write_memory: next_ = Stage::address; break;
    default:
        if (command_ != erase_command()) return std::nullopt;
        next_ = Stage::data;
    }
    return is_protected_ ? std::nullopt : std::optional<std::string>{""};
}

std::optional<std::string> RomLoader::take_address() {
    offset_ = board::uds::number_in(std::span{input_}.first(4)) - board::flash_start;
    if (!sum_holds() || offset_ >= flash_.size() || (command_ == go && offset_ != 0))
        return std::nullopt;
    left_ = command_ == go;
    next_ = command_ == read_memory ? Stage::length : Stage::data;
    return "";
}

std::optional<std::string> RomLoader::take_length() {
    const std::size_t size = input_[0] + 1U;
    if (!sum_holds() || size > flash_.size() - offset_) return std::nullopt;
    const auto bytes = flash_.subspan(offset_, size);
    return std::string{bytes.begin(), bytes.end()};
}

// The count and each page's number have one byte, or two in the extended erase.
std::optional<std::string> RomLoader::take_pages() {
    if (!sum_holds()) return std::nullopt;
    const std::size_t width = command_ == extended_erase ? 2 : 1;
    const std::size_t page_size = board::map_of(family_).page_size;
    const auto number_at = [&](std::size_t place) -> std::size_t {
        return board::uds::number_in(std::span{input_}.subspan(place, width));
    };
    if (input_.size() == width + 1) {
        if (width == 2 && number_at(0) != all_banks) return std::nullopt;
        std::ranges::fill(flash_, 0xFF);
    }
    for (std::size_t place = width; place + 1 < input_.size(); place += width) {
        if (number_at(place) >= flash_.size() / page_size) return std::nullopt;
        std::ranges::fill(flash_.subspan(number_at(place) * page_size, page_size), 0xFF);
    }
    return "";
}

std::optional<std::string> RomLoader::take_data() {
    const auto data = std::span{input_}.subspan(1, input_.size() - 2);
    const std::size_t unit = std::max(board::map_of(family_).write_size, 4U);
    if (!sum_holds() || offset_ % unit != 0 || data.size() % 4 != 0 ||
        data.size() > flash_.size() - offset_)
        return std::nullopt;
    const auto cells = flash_.subspan(offset_, data.size());
    if (std::ranges::any_of(cells, [](std::uint8_t cell) { return cell != 0xFF; }))
        return std::nullopt;
    std::ranges::copy(data, cells.begin());
    return "";
}

}  // namespace liftbench::emulator
