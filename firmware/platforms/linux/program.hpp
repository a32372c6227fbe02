#pragma once

#include <liftbench/firmware/abi/bus_firmware.hpp>
#include <liftbench/firmware/runtime/firmware.hpp>

namespace liftbench::firmware {

/// Runs firmware as the node that the environment describes. Returns an exit code only if it
/// cannot, after saying why. `whole` is the same firmware, if that can take CAN FD and several
/// buses.
int run_program(const char* name, Firmware& firmware, BusFirmware* whole = nullptr);

}  // namespace liftbench::firmware
