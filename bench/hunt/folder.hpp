#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <liftbench/bench/hunt/result.hpp>
#include <liftbench/bench/hunt/summary.hpp>
#include <liftbench/can_db/support/descriptor.hpp>

namespace liftbench::bench::hunt {

/// The folder of a hunt's `--out`. Each file is replaced only by a whole one, so a kill at any
/// moment loses no more than the workers' last tasks. All functions throw UserError.
class Folder {
public:
    /// Refuses a folder that has results, unless they are a hunt's and are to be resumed.
    Folder(HuntLocation place, bool resumes);

    static schema::Hunt read_result(const std::filesystem::path& folder);

    const std::filesystem::path& path() const { return location_.folder; }
    bool has_result() const;

    /// The stored lane, or a fresh lane if none is stored.
    Lane read_lane(std::uint32_t number, const Envelope& envelope) const;
    void write_lane(std::uint32_t number, const std::string& bytes) const;

    /// Writes the scenario, and sets the failure's `file` and `lines`.
    void write_failure(schema::Hunt::Failure& failure, const std::string& scenario) const;

    /// Writes result.json and junit.xml.
    Report write_result(const schema::Hunt& result) const;

private:
    std::filesystem::path lane_path(std::uint32_t number) const;
    void write_junit(const schema::Hunt& result) const;

    HuntLocation location_;
    Descriptor lock_;
};

}  // namespace liftbench::bench::hunt
