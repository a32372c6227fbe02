#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::cli {

/// `--coverage FILE`. The emulator of each run adds its counts to a temporary folder, which goes
/// with this object. Without a file, this does nothing. All functions throw UserError.
class CoverageOutput {
public:
    explicit CoverageOutput(std::optional<std::string> file, bool force = false);
    CoverageOutput(const CoverageOutput&) = delete;
    CoverageOutput& operator=(const CoverageOutput&) = delete;
    ~CoverageOutput();

    /// The options, with which runs count for this coverage.
    bench::Options counted(bench::Options options) const;
    void require_emulated_node(std::span<const bench::RunSpec> specs) const;
    void write() const;

private:
    std::optional<std::string> file_;
    std::filesystem::path folder_;
};

}  // namespace liftbench::cli
