#pragma once

#include <cerrno>
#include <system_error>

#include <unistd.h>

#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::guest {

/// Returns the result of a system call, or throws if it failed.
template <typename Result>
Result checked(Result result, const char* what) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), what);
    return result;
}

}  // namespace liftbench::guest
