#pragma once

// Checks of what an output file may overwrite. The checks throw InputError.

#include <filesystem>
#include <vector>

#include <liftbench/bench/results/file_kind.hpp>

namespace liftbench::bench {

/// What a command must not write over.
struct Protected {
    std::vector<std::filesystem::path> inputs;
    bool force = false;  ///< the user allows overwriting anyway
};

/// Refuses to write a file of this kind over an input, over a file of another kind, or where it
/// would be lost when the guest of `liftbench vm` ends.
void check_output(const std::filesystem::path& path, FileKind kind, const Protected& files);

/// In the guest of `liftbench vm`, refuses a path that the host would never see. A private
/// temporary folder that was made in the guest is meant to end with it, and is allowed.
void check_reaches_host(const std::filesystem::path& path);

/// Whether two paths name the same file. Neither need exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace liftbench::bench
