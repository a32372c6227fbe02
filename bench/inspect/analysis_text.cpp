#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/inspect/analysis.hpp>
#include <liftbench/bench/inspect/frame_json.hpp>
#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/quantity.hpp>

namespace liftbench::bench {
namespace {

using Cells = std::vector<std::string>;

std::optional<Duration> provided(bool condition, Duration duration) {
    return condition ? std::optional{duration} : std::nullopt;
}

void add_measured_cells(Cells& cells, const TrafficCounts::Row* seen) {
    const TrafficCounts::Row row = seen != nullptr ? *seen : TrafficCounts::Row{};
    cells.insert(cells.end(), {std::to_string(row.count), milliseconds_cell(row.period()),
                               milliseconds_cell(provided(row.gaps > 0, row.shortest_gap)),
                               milliseconds_cell(provided(row.gaps > 0, row.longest_gap))});
}

std::string verdict_of(const Analysis::Row& row) {
    if (!row.message.one_frame) return "too long for one frame";
    if (!row.analysed()) return "no cycle time";
    return !row.response ? "MISSES: no bound" : row.misses() ? "MISSES" : "ok";
}

std::vector<std::string> timing_table(const Analysis& analysis) {
    const bool measured = analysis.measured != nullptr;
    std::vector<Cells> rows{{"ID", "message", "bytes", "period", "jitter", "deadline", "response"}};
    if (measured)
        rows[0].insert(rows[0].end(), {"count", "mean gap", "min gap", "max gap", "bound"});
    for (const Analysis::Row& row : analysis.rows) {
        const PeriodicMessage& timing = row.message.timing;
        Cells& cells = rows.emplace_back(
            Cells{hex_id(timing.id), row.message.name,
                  row.message.one_frame ? fmt::format("{}{}", timing.fd ? "FD " : "", timing.length)
                                        : "-",
                  milliseconds_cell(provided(row.analysed(), timing.period)),
                  milliseconds_cell(provided(row.analysed(), timing.jitter)),
                  milliseconds_cell(provided(row.analysed(), row.deadline())),
                  milliseconds_cell(row.response)});
        if (measured) {
            add_measured_cells(cells, row.measured);
            cells.push_back(milliseconds_cell(row.gap_bound()));
        }
        cells.push_back(verdict_of(row));
        for (const std::string_view finding : row.findings) (cells.back() += "; ") += finding;
    }
    for (const TrafficCounts::Row* row : analysis.other_ids) {
        Cells& cells = rows.emplace_back(Cells{
            hex_id(row->latest.id), "", std::to_string(row->latest.length), "-", "-", "-", "-"});
        add_measured_cells(cells, row);
        cells.insert(cells.end(),
                     {"-", row->latest.id.is_remote() ? "remote request" : "no such message"});
    }
    return in_columns(rows, measured ? "><>>>>>>>>>><" : "><>>>>><");
}

template <typename Which>
std::vector<std::string_view> names_where(const Analysis& analysis, Which which) {
    std::vector<std::string_view> names;
    for (const Analysis::Row& row : analysis.rows) {
        if (std::invoke(which, row)) names.emplace_back(row.message.name);
    }
    return names;
}

std::string micros_json(std::optional<Duration> duration) {
    return duration ? fmt::format("{}", static_cast<double>(duration->count()) / 1e3) : "null";
}

std::string id_members(FrameId id) {
    return fmt::format(R"("id":{},"extended":{})", id.number(), id.is_extended());
}

std::string measured_members(const TrafficCounts::Row* seen) {
    const TrafficCounts::Row row = seen != nullptr ? *seen : TrafficCounts::Row{};
    return fmt::format(R"("count":{},"period_us":{},"min_gap_us":{},"max_gap_us":{})", row.count,
                       micros_json(row.period()),
                       micros_json(provided(row.gaps > 0, row.shortest_gap)),
                       micros_json(provided(row.gaps > 0, row.longest_gap)));
}

template <typename Texts>
std::string string_array(const Texts& texts) {
    std::string json;
    for (const auto& text : texts) append_quoted(json += json.empty() ? "" : ",", text);
    return '[' + json + ']';
}

std::string row_json(const Analysis::Row& row, bool measured) {
    const PeriodicMessage& timing = row.message.timing;
    std::string json = R"({"name":)";
    append_quoted(json, row.message.name);
    json += fmt::format(
        R"(,{},"length":{},"fd":{},"period_us":{},"frames_per_period":{},"jitter_us":{},)"
        R"("deadline_us":{},"frame_us":{},"response_us":{},"end_of_frame_us":{},"schedulable":{})",
        id_members(timing.id), timing.length, timing.fd,
        micros_json(provided(row.analysed(), timing.period)), timing.per_period,
        micros_json(timing.jitter), micros_json(provided(row.analysed(), row.deadline())),
        micros_json(row.frame_time), micros_json(row.response), micros_json(row.to_end_of_frame),
        row.analysed() ? fmt::format("{}", !row.misses()) : "null");
    if (!row.analysed()) append_quoted(json += R"(,"reason":)", verdict_of(row));
    if (measured) {
        json += fmt::format(R"(,"measured":{{{},"gap_bound_us":{},"over_bound":{},"findings":{}}})",
                            measured_members(row.measured), micros_json(row.gap_bound()),
                            row.gap_exceeds_bound(), string_array(row.findings));
    }
    return json + '}';
}

}  // namespace

std::string analysis_text(const Analysis& analysis) {
    std::string text = fmt::format("{}\n\nTimes are in ms. Worst-case load: {:.1f}% at {}.\n",
                                   fmt::join(timing_table(analysis), "\n"), 100 * analysis.load,
                                   bitrate_words(analysis.bitrate));
    if (const TrafficCounts::Channel* seen = analysis.measured) {
        const std::optional<double> load = seen->load();
        text += fmt::format(
            "Measured: {}{} in {:.3f} s{}.\n", counted(seen->frames, "frame", "frames"),
            seen->errors > 0 ? " and " + counted(seen->errors, "error", "errors") : "",
            to_seconds(seen->span), load ? fmt::format(", a load of {:.1f}%", 100 * *load) : "");
        for (const std::string_view finding : Analysis::findings) {
            const auto names = names_where(analysis, [&](const Analysis::Row& row) {
                return std::ranges::count(row.findings, finding) > 0;
            });
            if (!names.empty()) text += fmt::format("  {}: {}\n", finding, fmt::join(names, ", "));
        }
    }
    for (const std::string& caveat : analysis.caveats) text += caveat + '\n';

    const std::size_t analysed = names_where(analysis, &Analysis::Row::analysed).size();
    if (analysed == 0) return text + "No message has a cycle time, so nothing is proved.\n";
    const auto misses = names_where(analysis, &Analysis::Row::misses);
    text += misses.empty() ? fmt::format("No deadline is missed, of {}.\n", analysed)
                           : fmt::format("{} of {} can miss the deadline: {}.\n", misses.size(),
                                         analysed, fmt::join(misses, ", "));
    return text + (analysis.lowest_bitrate
                       ? fmt::format("The lowest usual bit rate with no miss is {}.\n",
                                     bitrate_words(*analysis.lowest_bitrate))
                       : "No bit rate up to 1 Mbit/s is enough.\n");
}

std::string analysis_json(const Analysis& analysis) {
    const auto number = [](std::uint32_t value) {
        return value > 0 ? std::to_string(value) : "null";
    };
    std::vector<std::string> rows;
    rows.reserve(analysis.rows.size());
    for (const Analysis::Row& row : analysis.rows)
        rows.push_back(row_json(row, analysis.measured != nullptr));
    std::string json =
        fmt::format(R"({{"bitrate":{},"data_bitrate":{},"load":{},"schedulable":{},"misses":{},)"
                    R"("lowest_bitrate":{},"caveats":{},"messages":[{}])",
                    analysis.bitrate, number(analysis.data_bitrate), analysis.load,
                    std::ranges::any_of(analysis.rows, &Analysis::Row::analysed)
                        ? fmt::format("{}", !analysis.any_misses())
                        : "null",
                    string_array(names_where(analysis, &Analysis::Row::misses)),
                    number(analysis.lowest_bitrate.value_or(0)), string_array(analysis.caveats),
                    fmt::join(rows, ","));
    if (const TrafficCounts::Channel* seen = analysis.measured) {
        std::vector<std::string> others;
        others.reserve(analysis.other_ids.size());
        for (const TrafficCounts::Row* row : analysis.other_ids) {
            others.push_back(fmt::format(R"({{{},"remote":{},{}}})", id_members(row->latest.id),
                                         row->latest.id.is_remote(), measured_members(row)));
        }
        const std::optional<double> load = seen->load();
        json += fmt::format(
            R"(,"measured":{{"frames":{},"errors":{},"seconds":{},"load":{},"other_ids":[{}]}})",
            seen->frames, seen->errors, to_seconds(seen->span),
            load ? fmt::format("{}", *load) : "null", fmt::join(others, ","));
    }
    return json + "}\n";
}

}  // namespace liftbench::bench
