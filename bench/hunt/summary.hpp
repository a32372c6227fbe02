#pragma once

#include <filesystem>
#include <string>

#include <hunt.pb.h>

namespace liftbench::bench::hunt {

/// Where a hunt's files are, and how the user calls liftbench.
struct HuntLocation {
    std::filesystem::path folder;
    std::string program;
};

/// The verdict, the counts and the coverage, for a person to read.
std::string overview(const schema::Hunt& result);

/// What went wrong, and how to see it again.
std::string explain(const schema::Hunt::Failure& failure, const schema::Hunt& result,
                    const HuntLocation& place);

/// The monitor, and the first line of its report.
std::string headline(const schema::Hunt::Failure& failure);

}  // namespace liftbench::bench::hunt
