#pragma once

#include <functional>
#include <memory>
#include <string>

#include <liftbench/bench/library/library_file.hpp>
#include <liftbench/bench/spec/program.hpp>
#include <liftbench/bench/spec/violation.hpp>

namespace liftbench::bench {

/// The failure of firmware that has started once, and then will not.
inline constexpr const char* refused_after_reset =
    "refused to start after a reset: liftbench_start returned false";

using OnLibraryFailure = std::function<void(const std::string& how, const Cause& cause)>;

/// Loads a private copy of a library. If the library crashes, exits or hangs, even while it loads,
/// `on_failure` is told how and where, and the firmware does nothing more. Throws UserError if it
/// cannot be loaded, or is for another version of the ABI.
std::unique_ptr<Program> load_firmware(const LibraryFile& file, OnLibraryFailure on_failure);

}  // namespace liftbench::bench
