#include "can_commands.hpp"

#include <cstdio>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "commands.hpp"
#include "live_table.hpp"
#include "selection.hpp"

namespace liftbench::cli {
namespace {

bench::TrafficCounts counts_for(const bench::KnownBuses& buses) {
    return bench::TrafficCounts{[&buses](std::string_view channel) {
        const bench::KnownBus& bus = buses.of(channel);
        return bench::TrafficCounts::Bitrates{bus.bitrate, bus.data_bitrate};
    }};
}

int sniff_table(Selection& frames) {
    bench::TrafficCounts counts = counts_for(frames.buses());
    LiveTable live{counts, frames.buses()};
    frames.on_transfer = [&](const Transfer& transfer, const dbc::Message*) {
        counts.add(transfer);
    };
    std::string warnings;
    if (isatty(STDOUT_FILENO) != 0) {
        frames.on_idle = [&] { live.refresh(); };
        frames.warn = [&](const Location& where, const std::string& cause) {
            warnings += warning_line(where, cause);  // or the table would hide them
            if (warnings.size() > output_block_bytes)
                std::fputs(std::exchange(warnings, {}).c_str(), stderr);
        };
    }
    frames.read([&](const LogFrame& frame, const dbc::Message*, bool selected) {
        counts.add(frame, selected);
    });
    live.clear();
    if (!frames.failed() || !counts.channels().empty())
        print(fmt::format("{}\n", fmt::join(bench::counts_table(counts, frames.buses()), "\n")));
    std::fputs(warnings.c_str(), stderr);
    return frames.exit_code();
}

int report(const bench::Analysis& analysis, bool json) {
    print(json ? analysis_json(analysis) : analysis_text(analysis));
    const std::optional<bool> schedulable = analysis.schedulable();
    return !schedulable ? exit_incomplete : *schedulable ? 0 : 1;
}

/// The channel to analyse, if the options name one.
std::optional<std::string> analysed_channel(const CanOptions& options) {
    const std::set<std::string> named = bench::channels_with_dbc(options.bus);
    if (named.empty()) return options.capture.channel;
    if (!options.capture.channel && named.size() == 1) return *named.begin();
    if (options.capture.channel &&
        (named.contains(*options.capture.channel) || !options.capture.source.empty()))
        return options.capture.channel;
    throw InputError{
        {"--dbc"},
        printable(fmt::format("one bus is analysed at a time; give one with --channel: {}",
                              fmt::join(named, ", ")))};
}

/// Of several buses, the user must choose one.
const bench::KnownBus& analysed_bus(const bench::KnownBuses& buses,
                                    const std::optional<std::string>& channel) {
    if (buses.names().empty() || (channel && buses.knows(*channel)))
        return buses.of(channel.value_or(""));
    throw InputError{{"--channel"},
                     fmt::format("{}; give one of: {}",
                                 channel ? "there is no bus " + quote(*channel)
                                         : "one bus is analysed at a time",
                                 fmt::join(buses.names(), ", "))};
}

}  // namespace

int sniff_command(const CanOptions& options) {
    Selection frames{options};
    if (options.table) return sniff_table(frames);
    std::string out;
    const auto flush = [&] {
        if (!out.empty()) print(out);
        out.clear();
    };
    frames.on_idle = flush;
    frames.warn = [&](const Location& where, const std::string& cause) {
        flush();
        print_warning(where, cause);
    };
    bench::FrameJson json;
    std::unordered_set<const dbc::Message*> explained{nullptr};
    const auto show = [&](const auto& what, const dbc::Message* message) {
        if (options.json) {
            json.append(out, what, message);
        } else {
            bench::append_line(out, what, message);
        }
        if (options.comments && explained.insert(message).second)
            bench::append_comments(out, *message);
        if (out.size() >= output_block_bytes) flush();
    };
    frames.on_transfer = show;
    frames.read([&](const LogFrame& frame, const dbc::Message* message, bool selected) {
        if (selected) show(frame, message);
    });
    flush();
    return frames.exit_code();
}

int analyze_command(const CanOptions& options) {
    const std::optional<std::string> chosen = analysed_channel(options);
    if (options.capture.source.empty()) {
        const bench::KnownBuses buses{options.bus, nullptr, 0, print_warning};
        return report({analysed_bus(buses, chosen), options.timing, nullptr}, options.json);
    }
    CanOptions all = options;
    all.capture.dropped = true;
    all.capture.channel = chosen;
    Selection frames{all};
    const bench::KnownBus& bus = analysed_bus(frames.buses(), chosen);
    // This refuses bad options before a long log is read.
    const bench::Analysis unmeasured{bus, options.timing, nullptr};
    bench::TrafficCounts counts = counts_for(frames.buses());
    frames.read([&](const LogFrame& frame, const dbc::Message*, bool) { counts.add(frame); });
    const int trouble = frames.exit_code();

    const Location where{frames.capture().name()};
    if (counts.channels().empty()) throw InputError{where, "there is nothing to measure"};
    if (counts.channels().size() > 1) {
        std::vector<std::string_view> names;
        for (const auto& [name, channel] : counts.channels()) names.push_back(name);
        throw InputError{where, fmt::format("this has several buses; give one with --channel: {}",
                                            fmt::join(names, ", "))};
    }
    const bench::TrafficCounts::Channel& traffic = counts.channels().begin()->second;
    if (!traffic.latest) throw InputError{where, "its frames have no times; log with `candump -l`"};
    return std::max(report({bus, options.timing, &traffic}, options.json), trouble);
}

}  // namespace liftbench::cli
