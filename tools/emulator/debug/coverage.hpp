#pragma once

// A coverage folder has a file for each image, to which any number of runs add their counts, also
// at the same time. All functions here throw UserError.

#include <filesystem>
#include <span>
#include <string>

#include "emulator/core/core.hpp"

namespace liftbench::emulator {

/// Checks that the ELF file has source lines, and is the program that this flash holds.
void require_source_lines(const std::filesystem::path& image, std::span<const std::uint8_t> flash,
                          const BoardSettings& settings);

void store_coverage(const std::filesystem::path& folder, const std::filesystem::path& image,
                    Core& core);

/// All that a folder holds, as an lcov tracefile. Source files that are not there are left out.
std::string lcov_of(const std::filesystem::path& folder);

}  // namespace liftbench::emulator
