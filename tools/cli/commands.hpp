#pragma once

// Each command returns its exit code, and throws UserError for bad input or set-up.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>

namespace liftbench::cli {

struct LiveOptions {
    bool wanted = false;
    std::string listen = "0";
    bool paused = false;
    std::optional<double> speed;
    std::optional<std::string> save;
};

struct RunOptions {
    std::vector<std::string> inputs;
    std::optional<std::string> trace;
    std::optional<std::string> wire_trace;
    std::optional<std::string> out;
    bool json = false;
    bool flash = false;
    bool force = false;
    LiveOptions live;

    std::vector<std::string> only;
    std::vector<std::string> tags;
    std::optional<std::size_t> jobs;
    std::optional<std::size_t> repeat;
    std::optional<std::string> shard;
    bool until_fail = false;
    bool vary_seed = false;
    bool no_skips = false;
    bool list = false;
};

struct InitOptions {
    std::string folder;
    std::string controller = "door";
    std::string language = "c++";
};

int init_command(const InitOptions& options);

/// `program` is how the user called liftbench.
int run_command(const std::string& program, const bench::Options& options, const RunOptions& run);
int show_command(const std::string& recording, bool json);
int report_command(const std::string& recording, const std::optional<std::string>& output,
                   bool force);
int dbc_command(const bench::Options& options);
int up_command(const bench::Options& options);
int down_command(const bench::Options& options);
int flash_command(const bench::Options& options, const std::vector<std::string>& names);
int doctor_command(const bench::Options& options);
int vm_command(const std::vector<std::string>& flags, const std::vector<std::string>& command);

/// Flashes the nodes of those names, or all boards if there are no names.
void flash(const bench::RunSpec& spec, const std::vector<std::string>& names);

/// Writes to standard output. Throws UserError if that fails.
void print(const std::string& text);

}  // namespace liftbench::cli
