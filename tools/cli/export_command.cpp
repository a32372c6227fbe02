#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/bench/os/output_file.hpp>
#include <liftbench/bench/suite/output_check.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "can_commands.hpp"
#include "selection.hpp"

namespace liftbench::cli {
namespace {

struct ExportFormat {
    std::string_view name;
    bench::FileKind kind;
    std::unique_ptr<LogWriter> (*writer)();
};

constexpr auto export_formats = std::to_array<ExportFormat>({
    {"log", bench::FileKind::candump_log, candump_writer},
    {"asc", bench::FileKind::asc_log, asc_writer},
    {"blf", bench::FileKind::blf, blf_writer},
    {"trc", bench::FileKind::trc, trc_writer},
    {"pcapng", bench::FileKind::pcapng, pcapng_writer},
    {"csv", bench::FileKind::csv, [] { return csv_writer(CsvRows::frames); }},
});

const ExportFormat& format_of(const CanOptions& options) {
    const std::string extension = std::filesystem::path{options.out}.extension();
    const std::string name =
        lower(options.format.value_or(extension.empty() ? "" : extension.substr(1)));
    const auto* format = std::ranges::find(export_formats, name, &ExportFormat::name);
    if (format == export_formats.end()) {
        throw InputError{{options.format ? "--format" : printable(options.out)},
                         "the formats are log, asc, blf, trc, pcapng and csv; end the file's name "
                         "in one, or give it with --format"};
    }
    if (options.signals && name != "csv") throw InputError{{"--signals"}, "this is for CSV only"};
    return *format;
}

/// Throws if the output may not be written. Returns whether it is a file of the source's own
/// format, as the second of `day*.log` is. Only the same bytes may replace that.
bool check_export(const CanOptions& options, const ExportFormat& format) {
    namespace fs = std::filesystem;
    if (bench::is_standard_output(options.out)) return false;
    const fs::path source = options.capture.source == "-" ? "/dev/stdin" : options.capture.source;
    std::error_code missing;
    if (!options.force && fs::equivalent(source, options.out, missing))
        throw InputError{{printable(options.out)}, "this is the input; choose another name"};
    bench::check_output(options.out, format.kind, {.force = options.force});
    if (options.force || !fs::is_regular_file(source, missing) ||
        bench::kind_of_file(options.out) != format.kind)
        return false;
    const bench::FileKind sources = bench::kind_of_file(source);
    if (sources != bench::FileKind::other && sources != bench::FileKind::nothing)
        return sources == format.kind;
    // A log may also be another program's, begin with a comment, be packed, or be empty.
    const std::string ending =
        lower((source.extension() == ".gz" ? source.stem() : source).extension().string());
    const auto has_ending = [&](const ExportFormat& each) {
        return ending == fmt::format(".{}", each.name);
    };
    return std::ranges::any_of(export_formats, has_ending) ? has_ending(format)
                                                           : format.name == "log";
}

/// Says what the output lacks of the source, and returns whether that is any frame or its time.
bool tell_losses(const Selection& frames, const LogWriter& writer) {
    const Location where{frames.capture().name()};
    if (!writer.trouble().empty()) print_warning(where, writer.trouble());
    if (writer.mistimed() > 0) {
        print_warning(where,
                      counted(writer.mistimed(), "frame is", "frames are") +
                          " from before the first, and written at its start; sort the log by time");
    }
    if (frames.capture().unread() > 0)
        fmt::print(stderr, "{}: the export is incomplete, since not every frame could be read\n",
                   where.file);
    return writer.mistimed() > 0 || frames.capture().unread() > 0;
}

}  // namespace

int export_command(const CanOptions& options) {
    const ExportFormat& format = format_of(options);
    std::error_code ignored;
    const bool guarded = check_export(options, format);
    Selection frames{options};
    const std::unique_ptr<LogWriter> writer =
        options.signals ? csv_writer(CsvRows::signals) : format.writer();
    bench::OutputFile file{options.out};
    std::string out;
    const auto flush = [&] {
        file.write(out);
        out.clear();
    };
    frames.on_idle = flush;
    std::uint64_t count = 0;
    const auto count_one = [&](const LogFrame& frame) {
        if (count++ == 0) writer->begin(out, frame.time, frames.capture().origin());
        if (out.size() >= output_block_bytes) flush();
    };
    if (options.signals) {
        frames.on_transfer = [&](const Transfer& transfer, const dbc::Message* message) {
            count_one(transfer.head);
            writer->write_transfer(out, transfer, message);
        };
    }
    bool untimed = false;
    frames.read([&](const LogFrame& frame, const dbc::Message* message, bool selected) {
        if (!selected) return;
        count_one(frame);
        untimed = untimed || !frame.timed;
        writer->write(out, frame, message);
    });
    // What a broken input still gave is worth having, but not in place of an earlier file.
    const bool replaces =
        frames.from_file() && std::filesystem::is_regular_file(options.out, ignored);
    if (frames.failed() && (count == 0 || replaces)) return frames.exit_code();
    if (count == 0) writer->begin(out, Time{0}, frames.capture().origin());
    writer->end(out);
    flush();
    file.rewrite_start(writer->final_header());
    if (guarded && file.changes_a_file()) {
        throw InputError{{printable(options.out)},
                         "this is another log of the input's format, and export takes one input; "
                         "choose another name, or give --force to replace it"};
    }
    file.finish();
    if (untimed && format.kind != bench::FileKind::csv)
        print_warning({frames.capture().name()}, "frames that have no time are written at time 0");
    if (options.out != "-")
        fmt::print(stderr, "{}: {}\n", printable(options.out), counted(count, "frame", "frames"));
    const bool incomplete = tell_losses(frames, *writer);
    return std::max(frames.exit_code(), incomplete ? exit_incomplete : 0);
}

}  // namespace liftbench::cli
