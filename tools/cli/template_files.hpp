#pragma once

// The shipped files from which projects are made.

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace liftbench::cli {

/// The text of each file of a new project, by its path there.
using ProjectFiles = std::map<std::filesystem::path, std::string>;

std::filesystem::path template_folder();
std::string read_template(const std::string& file);

/// Replaces each `@KEY@`. What is put in is not searched for keys.
std::string fill_template(std::string_view text,
                          const std::map<std::string_view, std::string>& values);

/// The text as it must stand between CMake's quotes.
std::string cmake_escaped(std::string_view text);

/// Adds what every project has: its CI, and where liftbench is.
void add_common_files(ProjectFiles& files);

}  // namespace liftbench::cli
