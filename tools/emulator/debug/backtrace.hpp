#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "emulator/core/core.hpp"

namespace liftbench::emulator {

/// The calls that have led to the core's last instruction, and its registers, as one line. The
/// backtrace goes on through interrupts, and ends where the files have no frame information.
std::string describe_core(Core& core, std::span<const std::filesystem::path> symbol_files);

}  // namespace liftbench::emulator
