#pragma once

// What SocketCAN's error frames say. linux/can/error.h gives the meaning of each byte.

#include <cstdint>
#include <optional>
#include <string>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench {

/// From the best to the worst.
enum class ControllerState : std::uint8_t { active, warning, passive, bus_off };

/// The state that the controller is in now, if the error frame tells.
std::optional<ControllerState> state_in(const Frame& error_frame);

/// Whether something has just gone wrong with a controller that was in the state `before`. A
/// recovery is no error, even if the frame also names the last error.
bool reports_new_error(const Frame& error_frame, ControllerState before);

/// An error frame's causes, in words.
std::string describe_error_frame(const Frame& error_frame);

}  // namespace liftbench
