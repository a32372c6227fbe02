#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::dbc {

/// Throws InputError for a fault that would make frames decode wrongly, and warns of any other.
/// With `j1939`, every extended message is J1939's, whatever the file says.
Database parse(std::string_view text, const std::string& file, const Warn& warn,
               bool j1939 = false);
Database read(const std::filesystem::path& path, const std::string& encoding, const Warn& warn,
              bool j1939 = false);

}  // namespace liftbench::dbc
