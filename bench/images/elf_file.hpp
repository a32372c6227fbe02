#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/images/boards.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {

/// Bytes to be loaded at an address.
struct Segment {
    std::uint32_t address = 0;
    std::string bytes;
};

/// The loadable segments of an ELF file. Throws UserError unless the file is whole, and a program
/// for this chip's core.
std::vector<Segment> elf_segments(std::string contents, board::Family family,
                                  const Location& where);

/// The refusal of an image that is for one chip, and was given for the other.
InputError other_chip(board::Family built_for, board::Family wanted, const Location& where);

/// The function at an address, if the file is ELF and names it.
std::optional<std::string> function_at(const std::filesystem::path& file, std::uint32_t address);

}  // namespace liftbench::bench
