#pragma once

// Where a suite's files go.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <liftbench/bench/results/junit.hpp>
#include <liftbench/bench/results/record_file.hpp>
#include <liftbench/bench/suite/outcome.hpp>

namespace liftbench::bench {

inline constexpr const char* results_name = "result.json";
inline constexpr const char* junit_name = "junit.xml";
inline constexpr const char* shard_name = "shard.json";
inline constexpr const char* lanes_name = "lanes";  ///< only a hunt has this folder

/// Creates the folder of `--out`, and keeps other commands out of it. Throws UserError.
Descriptor lock_folder(const std::filesystem::path& folder);
[[noreturn]] void refuse_folder(const std::filesystem::path& folder, const std::string& cause);

/// The folder of `--out`, which one command at a time writes to. Throws UserError.
class OutFolder {
public:
    /// Creates it, and removes the results, recordings and reports of an earlier run.
    explicit OutFolder(const std::filesystem::path& folder);

    /// Whether a run with this folder might replace or remove `file`.
    static bool claims(const std::filesystem::path& folder, const std::filesystem::path& file);

    /// Where a result's recording and its report are, in a folder that may have been moved.
    static std::pair<std::filesystem::path, std::filesystem::path> files_in(
        const std::filesystem::path& folder, const std::filesystem::path& recording);

    std::filesystem::path lone_recording() const;
    std::filesystem::path recording(std::uint64_t number, std::string_view name) const;
    std::filesystem::path lone_report() const;
    std::filesystem::path report(std::uint64_t number, std::string_view name) const;

    void add(const Outcome& outcome);

    /// A suite's index takes the place of the lone report. It links to `report` if that exists.
    void add_to_index(const Outcome& outcome, std::string_view label,
                      const std::filesystem::path& report);

private:
    std::filesystem::path folder_;
    Descriptor lock_;
    RecordFile results_;
    JunitFile junit_;
    std::optional<RecordFile> index_;
};

/// The recordings of failed runs that had no `--out`, in the user's cache.
namespace kept {

/// A file name that no other run has, in a folder that exists; empty if none can be written to.
std::filesystem::path new_recording(std::string_view name);

/// Renames a recording after all that makes the run what it is, so a repeat replaces it.
std::filesystem::path settle(const std::filesystem::path& recording, std::string_view name,
                             std::string_view identity);

/// Removes the oldest others beside `newest`, until at most so many and so much are left.
void prune(const std::filesystem::path& newest, std::size_t most_files = 100,
           std::uintmax_t most_bytes = std::uintmax_t{1} << 30);

}  // namespace kept

/// Neither need exist yet.
bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace liftbench::bench
