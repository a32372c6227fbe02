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
    std::optional<std::string> coverage;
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

/// One node of a DBC file.
struct DbcNodeOptions {
    std::string dbc;
    std::string node;
    std::string encoding = "UTF-8";
    std::vector<std::string> sends;     ///< patterns, in place of what the file says
    std::vector<std::string> receives;  ///< patterns, beside what the file says
};

struct InitOptions {
    std::string board;  ///< if empty, a NUCLEO that can run the node
    std::string folder;
    std::string controller = "door";
    std::string language = "c++";
    std::optional<std::string> bitrate;
    std::optional<std::string> data_bitrate;
    bool plant = false;  ///< the project is a plant library, and no firmware
    DbcNodeOptions dbc;  ///< with no file, the firmware is a lift's
};

struct GenerateOptions {
    DbcNodeOptions dbc;
    std::string prefix = "dbc";
    std::string output = "-";
};

int init_command(const InitOptions& options);
int generate_command(const GenerateOptions& options);

/// `program` is how the user called liftbench.
int run_command(const std::string& program, const bench::Options& options, const RunOptions& run);
int show_command(const std::string& recording, bool json);
int report_command(const std::string& recording, const std::optional<std::string>& output,
                   bool force);
/// With `map`, prints a map to start from in place of the DBC.
int dbc_command(const bench::Options& options, bool map);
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
