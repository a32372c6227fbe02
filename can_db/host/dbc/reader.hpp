#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::dbc {

/// The encoding that Vector's tools use.
inline constexpr const char* usual_encoding = "windows-1252";

/// Throws InputError for a fault that would make frames decode wrongly, and warns of any other.
Database parse(std::string_view text, const std::string& file, const Warn& warn);
Database read(const std::filesystem::path& path, const std::string& encoding, const Warn& warn);

}  // namespace liftbench::dbc
