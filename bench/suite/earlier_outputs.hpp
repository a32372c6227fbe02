#pragma once

// What becomes of the files that an earlier command left in the folder of `--out`.

#include <filesystem>
#include <string>
#include <vector>

namespace liftbench::bench {

/// Holds them aside until a run has begun, and puts them back if none does.
class EarlierOutputs {
public:
    /// Copies the recordings of failures to the cache, and says where on standard error. Throws
    /// UserError if it cannot, unless it is forced.
    EarlierOutputs(const std::filesystem::path& folder, bool force);
    EarlierOutputs(const EarlierOutputs&) = delete;
    EarlierOutputs& operator=(const EarlierOutputs&) = delete;
    ~EarlierOutputs();

    void discard();

private:
    std::filesystem::path folder_;
    std::vector<std::filesystem::path> to_restore_;
};

/// Makes sure that a pass from before does not stand for a command that was refused.
class StalePass {
public:
    /// Notes which JUnit file the folder holds now.
    explicit StalePass(const std::filesystem::path& folder);

    /// If that file is still there and shows a pass, puts an error in its place, and in that of a
    /// suite's results and index. Recordings stay, and so does a hunt's result.
    void replace(const std::string& refusal) const;

private:
    std::filesystem::path folder_;
    std::filesystem::file_time_type written_;
};

}  // namespace liftbench::bench
