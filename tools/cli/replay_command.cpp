#include "replay_command.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include <fmt/format.h>

#include <liftbench/bench/config/chip_entry.hpp>
#include <liftbench/bench/config/targets.hpp>
#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/bench/lift/speed_trace.hpp>
#include <liftbench/bench/replay/firmware_choice.hpp>
#include <liftbench/bench/replay/recorded_bench.hpp>
#include <liftbench/bench/replay/report_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "commands.hpp"
#include "recording_input.hpp"

namespace liftbench::cli {
namespace {

Duration parse_tolerance(const std::string& text) {
    const Location where{"--tolerance"};
    const double seconds = parse_quantity(text, "s", where);
    if (seconds < 0 || seconds > to_seconds(bench::replay::greatest_tolerance)) {
        throw InputError{where, fmt::format("{} is out of range; give 0 to {}", quote(text),
                                            format_duration(bench::replay::greatest_tolerance))};
    }
    return from_seconds(seconds);
}

void debug_with_gdb(const std::string& option, bench::replay::Request& request) {
    const Location where{"--gdb"};
    const std::string name = bench::read_gdb_option(option, request.firmware.board.debugging);
    if (bench::find_nodes(request.run.bench, name, where) != std::vector{request.node})
        throw InputError{where,
                         fmt::format("only node {} is played", quote(request.firmware.name))};
    if (request.firmware.placement != bench::Placement::emulated)
        throw InputError{
            where,
            "this needs an image; give --image, or for a library run liftbench itself under gdb"};
}

}  // namespace

int replay_command(const ReplayOptions& options) {
    namespace replay = bench::replay;
    const std::string& path = options.recording;
    replay::Request request{.file = path};
    if (options.tolerance) request.tolerance = parse_tolerance(*options.tolerance);

    RecordingInput input{path, bench::RecordingReader::Prelude::keep};
    bench::RecordingReader& reader = input.reader();
    request.run = replay::recorded_bench(reader.header(), path);
    const std::unique_ptr<replay::WireTrace> trace =
        reader.header().has_plant
            ? std::make_unique<replay::SpeedTrace>(bench::building_of(request.run).ratings(), path)
            : std::make_unique<replay::WireTrace>();
    request.node = replay::find_node(request.run.bench, options.node);
    request.firmware =
        replay::choose_firmware({options.library, options.image, options.bench, options.encoding},
                                reader.header(), request.run, request.node);
    if (options.gdb) debug_with_gdb(*options.gdb, request);
    request.on_log = [&request](Time clock, std::string_view line) {
        fmt::print(stderr, "[{:9.3f}] {}: {}\n", to_seconds(clock),
                   printable(request.firmware.name), printable(line));
    };

    const replay::Report report = replay::play(reader, request, *trace);
    print(options.json ? report_json(request, report) : report_text(request, report));
    return report.difference ? 1 : 0;
}

}  // namespace liftbench::cli
