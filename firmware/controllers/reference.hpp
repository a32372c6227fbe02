#pragma once

#include <array>
#include <cstddef>

#include <liftbench/firmware/runtime/runtime.hpp>

namespace liftbench::firmware {

/// A `Runtime::Installer` for the reference controllers.
bool install_reference(Runtime& runtime, ControllerId controller);

/// Enough for all controllers of the largest building on one 64-bit node.
using AmpleMemory = std::array<std::byte, std::size_t{128} * 1024>;

}  // namespace liftbench::firmware
