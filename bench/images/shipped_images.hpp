#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/bench/images/image.hpp>
#include <liftbench/can_db/host/fd_bits.hpp>

namespace liftbench::bench {

/// A board's flash from its start, in whole KB.
using FlashBytes = std::vector<std::uint8_t>;

void place_at(FlashBytes& flash, std::uint32_t address, board::Bytes bytes);

/// The path of a shipped image: `bootloader`, `reference` or `io`. `load_shipped` throws UserError.
std::filesystem::path shipped_image(const std::string& name, board::Model model);
Image load_shipped(const std::string& name, board::Model model);

/// Throws UserError if our images cannot make these bit rates on that board.
void require_board_rates(board::Model model, BitRates rates);

struct NamedBus {
    std::string name;
    BitRates rates;
};

/// Adds to a configuration page what the board must know of its buses, and checks their rates.
/// False if there is no room. Throws UserError.
bool add_buses(FlashBytes& page, board::Model model, const std::vector<NamedBus>& buses);

}  // namespace liftbench::bench
