#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace liftbench::bench {

/// The kinds of file that liftbench writes.
enum class FileKind : std::uint8_t {
    nothing,  ///< missing, empty, or no regular file: writing there loses nothing
    other,
    candump_log,
    asc_log,
    blf,
    trc,
    pcapng,
    csv,
    recording,
    report,
    results,
    junit,
    shard_mark,
    saved_scenario,
};

/// Judges by the file's first bytes, never by its name.
FileKind kind_of_file(const std::filesystem::path& file);

/// The kind's name, with its article: `a candump log`.
std::string_view name_of(FileKind kind);

}  // namespace liftbench::bench
