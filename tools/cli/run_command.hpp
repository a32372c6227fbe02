#pragma once

// What other commands share with `run`.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/suite/suite.hpp>

namespace liftbench::cli {

/// Words as a command that is safe to print, and that a shell reads back as the same bytes.
std::string printable_command(const std::vector<std::string>& words);

std::string count_line(const bench::Tally& tally, std::optional<std::uint64_t> planned);

/// `words`, and then the input and the options that give this job again, as one line for a shell.
std::string command_line(std::vector<std::string> words, const bench::Options& options,
                         const bench::Job& job);

/// All that these runs are read from, and the firmware that they load.
std::vector<std::filesystem::path> input_files(const bench::Options& options,
                                               std::span<const bench::RunSpec> specs);

/// Throws InputError unless `--out` can name this folder without harm to the files that are taken.
void check_out_folder(const std::string& folder, const std::vector<std::filesystem::path>& taken);

}  // namespace liftbench::cli
