#pragma once

#include <filesystem>
#include <set>

namespace liftbench::bench {

/// The files in a folder at any depth, except hidden ones and those in build folders. Follows
/// links, and enters each folder once. A broken link counts as a file. Throws InputError.
std::set<std::filesystem::path> files_in(const std::filesystem::path& folder);

}  // namespace liftbench::bench
