#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "emulator/core/core.hpp"

namespace liftbench::emulator {

/// By the address of each instruction that has run.
using ExecutionCounts = std::map<std::uint32_t, Core::ExecutionCount>;

/// A record for each source file of an ELF file, with its functions, lines and branches. A branch
/// is a conditional jump or an IT block. Throws UserError if none of those files is there.
std::string lcov_records(const std::filesystem::path& image, const ExecutionCounts& counts);

}  // namespace liftbench::emulator
