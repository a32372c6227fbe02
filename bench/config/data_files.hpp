#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace liftbench::bench {

/// The folder above the running program's: the build folder, or where liftbench is installed.
std::filesystem::path product_prefix();

/// A kind of file that ships with liftbench and that users also write.
struct DataKind {
    std::string_view noun;
    std::string_view folder;
    std::string_view extension;
};

inline constexpr DataKind building_files{"building", "buildings", ".yaml"};
inline constexpr DataKind bench_files{"bench", "benches", ".yaml"};
inline constexpr DataKind scenario_files{"scenario", "scenarios", ".pass"};

std::filesystem::path shipped_file(const DataKind& kind, const std::string& name);

/// The shipped file of that name, or else the user's file at that path. Throws UserError.
std::filesystem::path find_data_file(const DataKind& kind, const std::string& name_or_path);

}  // namespace liftbench::bench
