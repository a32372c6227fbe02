#pragma once

// What becomes of the files that an earlier command left in the folder of `--out`.

#include <filesystem>
#include <string>
#include <vector>

namespace liftbench::bench {

/// Holds the earlier files aside until a run has begun, and puts them back if none does.
class EarlierOutputs {
public:
    /// Copies the recordings of failures to the cache, and says where on standard error. Throws
    /// UserError if that fails, unless `force` is set.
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

    /// If the JUnit file noted at construction is still there and shows a pass, replaces it with an
    /// error, and a suite's results and index too. Recordings stay, and so does a hunt's result.
    void replace(const std::string& refusal) const;

private:
    std::filesystem::path folder_;
    std::filesystem::file_time_type written_;
};

}  // namespace liftbench::bench
