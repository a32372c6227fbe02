#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/can_db/support/error.hpp>
#include <liftbench/plant/lift/building.hpp>
#include <liftbench/plant/people/trip.hpp>

namespace liftbench::plant {

/// Reads a `.pass` file and those that it includes, and returns the trips in order of arrival.
/// Throws InputError.
std::vector<Trip> read_pass_file(const std::filesystem::path& path, const Building& building,
                                 const std::string& encoding = "UTF-8");

/// A line of a `.pass` file that stands in another kind of file.
struct PassLine {
    std::string text;
    Location where;
};

/// Like `read_pass_file`, for lines from another kind of file. There must be at least one.
std::vector<Trip> read_pass_lines(const std::vector<PassLine>& lines, const Building& building,
                                  const std::string& encoding);

}  // namespace liftbench::plant
