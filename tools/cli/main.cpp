#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>

#include <fmt/format.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/suite/folders.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "arguments.hpp"

namespace liftbench::cli {
namespace {

constexpr int exit_bad_input = 2;
constexpr int exit_invalid = 3;

int carry_out(const std::string& program, const Arguments& given) {
    const std::string& command = given.command;
    if (command == "init") return init_command(given.init);
    if (command == "generate") return generate_command(given.generate);
    if (command == "run") return run_command(program, given.options, given.run);
    if (command == "hunt") return hunt_command(program, given.options, given.hunt);
    if (command == "merge") return merge_command(program, given.merge);
    if (command == "show") return show_command(given.recording, given.json);
    if (command == "report") return report_command(given.recording, given.report, given.force);
    if (command == "replay") return replay_command(given.replay);
    if (command == "serve") return serve_command(program, given.options, given.serve);
    if (command == "dbc") return dbc_command(given.options, given.map);
    if (command == "sniff") return sniff_command(given.can);
    if (command == "export") return export_command(given.can);
    if (command == "analyze") return analyze_command(given.can);
    if (command == "up") return up_command(given.link_options);
    if (command == "down") return down_command(given.link_options);
    if (command == "doctor") return doctor_command(given.link_options);
    if (command == "flash") return flash_command(given.options, given.boards);
    if (command == "vm") return vm_command(given.vm_flags, given.vm_command);
    print(command == "manual" ? manual_page(describe_commands())
                              : completion_script(describe_commands(), given.shell));
    return 0;
}

/// Whether the folder of `--out` holds results that this command was meant to take the place of.
bool renews_results(const Arguments& given, const std::string& out) {
    if (given.run.list || given.hunt.print_envelope) return false;
    if (given.command == "merge") {
        return std::ranges::none_of(given.merge.folders, [&](const std::string& shard) {
            return bench::same_file(shard, out);
        });
    }
    std::error_code missing;
    return (given.command == "hunt") ==
           is_directory(std::filesystem::path{out} / bench::lanes_name, missing);
}

int carry_out_or_refuse(const std::string& program, const Arguments& given) {
    std::optional<bench::StalePass> stale;
    if (given.out && !given.out->empty() && renews_results(given, *given.out))
        stale.emplace(*given.out);
    try {
        if (given.error) throw UserError{*given.error};
        return carry_out(program, given);
    } catch (const std::exception& error) {
        if (stale) stale->replace(error.what());
        throw;
    }
}

int dispatch(int argc, char** argv) {
    const std::optional<Arguments> given = parse_arguments(argc, argv);
    try {
        return given ? carry_out_or_refuse(argv[0], *given) : 0;
    } catch (const bench::NoCanInKernel& error) {
        std::vector<std::string> in_guest{argv[0], "vm", "--", "liftbench"};
        in_guest.insert(in_guest.end(), argv + 1, argv + argc);
        throw UserError{fmt::format(
            "{}. Load it with `sudo modprobe vcan`, or run this in a guest that has it:\n    {}",
            error.what(), printable(shell_line(in_guest)))};
    }
}

}  // namespace
}  // namespace liftbench::cli

int main(int argc, char** argv) {
    using namespace liftbench;
    try {
        return cli::dispatch(argc, argv);
    } catch (const InputError& error) {
        std::fprintf(stderr, "%s\n", error.what());
    } catch (const UserError& error) {
        std::fprintf(stderr, "liftbench: %s\n", error.what());
    } catch (const std::filesystem::filesystem_error& error) {
        std::fprintf(stderr, "%s: %s\n", error.path1().c_str(), error.code().message().c_str());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "liftbench: the bench itself failed: %s\n", error.what());
        return cli::exit_invalid;
    }
    return cli::exit_bad_input;
}
