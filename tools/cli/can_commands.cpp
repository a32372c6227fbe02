#include "can_commands.hpp"

#include <cstdio>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/bench/suite/output_check.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "commands.hpp"
#include "live_table.hpp"
#include "selection.hpp"

namespace liftbench::cli {
namespace {

constexpr std::size_t output_block_bytes = 65536;

int sniff_table(Selection& frames) {
    bench::TrafficCounts counts{frames.bus().bitrate, frames.bus().data_bitrate};
    LiveTable live{counts, frames.bus()};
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
        print(fmt::format("{}\n", fmt::join(bench::counts_table(counts, frames.bus()), "\n")));
    std::fputs(warnings.c_str(), stderr);
    return frames.exit_code();
}

std::string format_of(const CanOptions& options) {
    const std::string extension = std::filesystem::path{options.out}.extension();
    const std::string format =
        lower(options.format.value_or(extension.empty() ? "" : extension.substr(1)));
    if (format != "log" && format != "asc" && format != "pcapng" && format != "csv") {
        throw InputError{{options.format ? "--format" : printable(options.out)},
                         "the formats are log, asc, pcapng and csv; end the file's name in one, or "
                         "give it with --format"};
    }
    if (options.signals && format != "csv") throw InputError{{"--signals"}, "this is for CSV only"};
    return format;
}

bench::FileKind kind_of_format(const std::string& format) {
    if (format == "log") return bench::FileKind::candump_log;
    if (format == "asc") return bench::FileKind::asc_log;
    return format == "csv" ? bench::FileKind::csv : bench::FileKind::pcapng;
}

/// Throws if the output may not be written. Returns whether it is a file of the source's own
/// format, as the second of `day*.log` is. Only the same bytes may replace that.
bool check_export(const CanOptions& options, const std::string& format) {
    namespace fs = std::filesystem;
    if (bench::is_standard_output(options.out)) return false;
    const fs::path source = options.capture.source == "-" ? "/dev/stdin" : options.capture.source;
    std::error_code missing;
    if (!options.force && fs::equivalent(source, options.out, missing))
        throw InputError{{printable(options.out)}, "this is the input; choose another name"};
    const bench::FileKind kind = kind_of_format(format);
    bench::check_output(options.out, kind, {.force = options.force});
    if (options.force || !fs::is_regular_file(source, missing) ||
        bench::kind_of_file(options.out) != kind)
        return false;
    // A log may also begin with a comment, be in the form of candump's screen, or be empty.
    const bench::FileKind sources = bench::kind_of_file(source);
    if (sources != bench::FileKind::other && sources != bench::FileKind::nothing)
        return sources == kind;
    return format == (lower(source.extension().string()) == ".asc" ? "asc" : "log");
}

std::unique_ptr<LogWriter> writer_for(const std::string& format, const CanOptions& options,
                                      const dbc::Database& database) {
    if (format == "log") return candump_writer();
    if (format == "asc") return asc_writer();
    if (format == "pcapng") return pcapng_writer();
    return csv_writer(database, options.signals ? CsvRows::signals : CsvRows::frames);
}

int report(const bench::Analysis& analysis, bool json) {
    print(json ? analysis_json(analysis) : analysis_text(analysis));
    return analysis.any_misses() ? 1 : 0;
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
    frames.read([&](const LogFrame& frame, const dbc::Message* message, bool selected) {
        if (!selected) return;
        if (options.json) {
            json.append(out, frame, message);
        } else {
            bench::append_frame_line(out, frame, message);
        }
        if (options.comments && explained.insert(message).second)
            bench::append_comments(out, *message);
        if (out.size() >= output_block_bytes) flush();
    });
    flush();
    return frames.exit_code();
}

int export_command(const CanOptions& options) {
    const std::string format = format_of(options);
    std::error_code ignored;
    const bool guarded = check_export(options, format);
    Selection frames{options};
    const std::unique_ptr<LogWriter> writer = writer_for(format, options, frames.bus().database);
    bench::OutputFile file{options.out};
    std::string out;
    const auto flush = [&] {
        file.write(out);
        out.clear();
    };
    frames.on_idle = flush;
    std::uint64_t count = 0;
    bool untimed = false;
    frames.read([&](const LogFrame& frame, const dbc::Message*, bool selected) {
        if (!selected) return;
        if (count++ == 0) writer->begin(out, frame.time, frames.capture().origin());
        untimed = untimed || !frame.timed;
        writer->write(out, frame);
        if (out.size() >= output_block_bytes) flush();
    });
    // What a broken input still gave is worth having, but not in place of an earlier file.
    const bool replaces =
        frames.from_file() && std::filesystem::is_regular_file(options.out, ignored);
    if (frames.failed() && (count == 0 || replaces)) return frames.exit_code();
    if (count == 0) writer->begin(out, Time{0}, frames.capture().origin());
    writer->end(out);
    flush();
    if (guarded && file.changes_a_file()) {
        throw InputError{{printable(options.out)},
                         "this is another log of the input's format, and export takes one input; "
                         "choose another name, or give --force to replace it"};
    }
    file.finish();
    if (!writer->trouble().empty()) print_warning({frames.capture().name()}, writer->trouble());
    if (untimed && format != "csv")
        print_warning({frames.capture().name()}, "frames that have no time are written at time 0");
    if (options.out != "-")
        fmt::print(stderr, "{}: {}\n", printable(options.out),
                   bench::counted(count, "frame", "frames"));
    return frames.exit_code();
}

int analyze_command(const CanOptions& options) {
    if (options.capture.source.empty()) {
        const bench::KnownBus bus{options.bus, nullptr, 0, print_warning};
        return report({bus, options.timing, nullptr}, options.json);
    }
    CanOptions all = options;
    all.capture.dropped = true;
    Selection frames{all};
    // This refuses bad options before a long log is read.
    const bench::Analysis unmeasured{frames.bus(), options.timing, nullptr};
    bench::TrafficCounts counts{frames.bus().bitrate, frames.bus().data_bitrate};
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
    return std::max(report({frames.bus(), options.timing, &traffic}, options.json), trouble);
}

}  // namespace liftbench::cli
