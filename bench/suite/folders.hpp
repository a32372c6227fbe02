#pragma once

// Where a suite's files go.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <liftbench/bench/os/record_file.hpp>
#include <liftbench/bench/results/junit.hpp>
#include <liftbench/bench/suite/earlier_outputs.hpp>
#include <liftbench/bench/suite/outcome.hpp>
#include <liftbench/bench/suite/output_check.hpp>
#include <liftbench/bench/suite/unfinished.hpp>

namespace liftbench::bench {

inline constexpr const char* results_name = "result.json";
inline constexpr const char* junit_name = "junit.xml";
inline constexpr const char* shard_name = "shard.json";
inline constexpr const char* lone_name = "recording.lbr";
inline constexpr const char* report_name = "report.html";
inline constexpr const char* recordings_name = "recordings";
inline constexpr const char* reports_name = "reports";
inline constexpr const char* lanes_name = "lanes";  ///< only a hunt has this folder

/// The file name of a suite's recording.
std::string numbered_name(std::uint64_t number, std::string_view name);

/// Creates the folder of `--out`, and keeps other commands out of it. Throws UserError.
Descriptor lock_folder(const std::filesystem::path& folder);
[[noreturn]] void refuse_folder(const std::filesystem::path& folder, const std::string& cause);

/// The folder of `--out`, which one command at a time writes to. Throws UserError.
class OutFolder {
public:
    /// Creates the folder, sets an earlier command's outputs aside, and shows an error until a run
    /// ends. With `force` it writes over files of other kinds too.
    OutFolder(const std::filesystem::path& folder, bool force);

    /// Unless this is called, the earlier recordings are put back at the end.
    void discard_earlier() { earlier_.discard(); }

    /// Whether a run with this folder might replace or remove `file`.
    static bool claims(const std::filesystem::path& folder, const std::filesystem::path& file);

    /// Where a result's recording and its report are, in a folder that may have been moved.
    static std::pair<std::filesystem::path, std::filesystem::path> files_in(
        const std::filesystem::path& folder, const std::filesystem::path& recording);

    std::filesystem::path lone_recording() const;
    std::filesystem::path recording(std::uint64_t number, std::string_view name) const;
    std::filesystem::path lone_report() const;
    std::filesystem::path report(std::uint64_t number, std::string_view name) const;

    /// JUnit and the index show these errors after the runs so far.
    void set_unfinished(const Unfinished& rest);

    void add(const Outcome& outcome, const Unfinished& rest);

    /// Adds a run to the index, with a link to `report` if that exists. A lone run's report takes
    /// the place of the index.
    void add_to_index(const Outcome& outcome, std::string_view label,
                      const std::filesystem::path& report, const Unfinished& rest);

private:
    std::filesystem::path checked(std::filesystem::path file, FileKind kind) const;
    void write_index(const std::string& runs, const Unfinished& rest);

    std::filesystem::path folder_;
    bool force_;
    Descriptor lock_;
    EarlierOutputs earlier_;
    JunitFile junit_;
    RecordFile results_;
    FileWithTail index_;
    bool index_begun_ = false;
};

/// The recordings of failed runs that had no `--out`, in the user's cache.
namespace kept {

/// A file name that no other run has, in a folder that exists; empty if none can be written to.
std::filesystem::path new_recording(std::string_view name);

/// Renames a recording after the run's `identity`, so a repeat of the run replaces it.
std::filesystem::path settle(const std::filesystem::path& recording, std::string_view name,
                             std::string_view identity);

/// Removes the oldest recordings in the folder of `newest`, until at most `most_files` files and
/// `most_bytes` bytes are left. `newest` itself stays.
void prune(const std::filesystem::path& newest, std::size_t most_files = 100,
           std::uintmax_t most_bytes = std::uintmax_t{1} << 30);

}  // namespace kept

}  // namespace liftbench::bench
