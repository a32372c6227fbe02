#pragma once

#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/lift/lift_type.hpp>

#include "can_commands.hpp"
#include "commands.hpp"
#include "hunt_command.hpp"
#include "replay_command.hpp"
#include "serve_command.hpp"
#include "usage.hpp"

namespace liftbench::cli {

/// A command line. Each command has a use for only some of these.
struct Arguments {
    std::string command;
    std::optional<std::string> error;  ///< why the line was not understood
    /// The folder of any command's `--out`, set even after an error.
    std::optional<std::string> out;
    bench::Options options{.plant = &bench::lift_type()};
    bench::Options link_options{.plant = options.plant,
                                .bench = "vcan"};  ///< the options of up, down and doctor
    RunOptions run;
    HuntOptions hunt;
    MergeOptions merge;
    ReplayOptions replay;
    ServeOptions serve;
    InitOptions init;
    GenerateOptions generate;
    CanOptions can{.bus = {.run = options}};
    std::string recording;
    std::optional<std::string> report;
    bool json = false;
    bool force = false;
    bool map = false;
    std::vector<std::string> boards;
    std::vector<std::string> vm_flags;
    std::vector<std::string> vm_command;
    std::string shell;
};

/// Parses the command line. Nothing if it asks for help or the version, which is then printed.
std::optional<Arguments> parse_arguments(int argc, char** argv);

std::vector<CommandUsage> describe_commands();

}  // namespace liftbench::cli
