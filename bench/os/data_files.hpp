#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace liftbench::bench {

/// The folder above the running program's: the build folder, or where liftbench is installed.
std::filesystem::path product_prefix();

/// A kind of file that ships with liftbench and that users also write.
struct DataKind {
    std::string_view noun;
    std::string_view folder;
    std::string_view extension;
};

inline constexpr DataKind bench_files{"bench", "benches", ".yaml"};
inline constexpr DataKind scenario_files{"scenario", "scenarios", ".yaml"};

std::filesystem::path shipped_file(const DataKind& kind, const std::string& name);

/// The names of the shipped files of this kind, in order.
std::vector<std::string> shipped_names(const DataKind& kind);

/// The encoding of a file. Shipped files are UTF-8, and any other file has the encoding `users`.
std::string encoding_of(const std::filesystem::path& file, const std::string& users);

/// Throws the UserError for what is neither a file nor one of `names`.
[[noreturn]] void reject_data_file(const DataKind& kind, const std::string& name_or_path,
                                   const std::vector<std::string>& names);

/// The shipped file of that name, or else the user's file at that path. Throws UserError.
std::filesystem::path find_data_file(const DataKind& kind, const std::string& name_or_path);

}  // namespace liftbench::bench
