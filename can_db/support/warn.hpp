#pragma once

#include <functional>
#include <string>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// Takes what is wrong in a user's file, but does not stop it from being read.
using Warn = std::function<void(const Location& where, const std::string& cause)>;

}  // namespace liftbench
