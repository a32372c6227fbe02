#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <liftbench/plant/lift/building.hpp>
#include <liftbench/plant/people/trip.hpp>

namespace liftbench::plant {

/// Reads a `.pass` file and those that it includes, and returns the trips in order of arrival.
/// Throws InputError.
std::vector<Trip> read_pass_file(const std::filesystem::path& path, const Building& building,
                                 const std::string& encoding = "UTF-8");

}  // namespace liftbench::plant
