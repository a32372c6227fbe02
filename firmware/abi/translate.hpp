#pragma once

// The C ABI's configuration, to and from the runtime's.

#include <span>

#include <liftbench/firmware/abi/frames.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>

namespace liftbench::firmware {

/// The result of either function points to the lists of its argument.
LiftbenchConfig to_abi(const Config& config, std::span<std::byte> memory);
Config from_abi(const LiftbenchConfig& config);

}  // namespace liftbench::firmware
