#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/bench/images/image.hpp>

namespace liftbench::bench {

/// The boards' names, in the order of `board::Model`.
inline constexpr std::array model_names{"nucleo-f103rb", "blue-pill"};

/// A board's flash from its start, in whole pages.
using FlashBytes = std::vector<std::uint8_t>;

void place_at(FlashBytes& flash, std::uint32_t address, board::Bytes bytes);

/// The path of a shipped image: `bootloader` or `reference`. `load_shipped` throws UserError.
std::filesystem::path shipped_image(const std::string& name);
Image load_shipped(const std::string& name, board::Model model);

/// Throws UserError if the board's CAN controller cannot make this bit rate.
void require_board_bitrate(std::uint32_t bitrate);

}  // namespace liftbench::bench
