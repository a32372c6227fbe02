#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/inspect/frame_text.hpp>
#include <liftbench/bench/inspect/table_text.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench::bench {
namespace {

/// A longer name pushes the rest of its own row only.
constexpr std::size_t widest_column = 48;

std::vector<std::string> counts_row(const TrafficCounts::Row& row, const dbc::Database& database) {
    const LogFrame& frame = row.latest;
    const dbc::Message* message = database.find(frame.id);
    std::string value = frame.fd ? "(FD) " : "";
    const std::size_t start = value.size();
    if (row.transferred.empty()) {
        append_meaning(value, frame, message);
    } else if (message != nullptr) {
        append_signals(value, *message, row.transferred);
    }
    if (value.size() == start)
        append_hex(value, row.transferred.empty() ? frame.bytes() : row.transferred, true);
    return {frame.is_error() ? "errors" : hex_id(frame.id),
            message != nullptr ? message->name : "",
            std::to_string(row.count),
            milliseconds_cell(row.period()),
            milliseconds_cell(row.gaps > 0 ? std::optional{row.longest_gap} : std::nullopt),
            value};
}

}  // namespace

std::vector<std::string> in_columns(const std::vector<std::vector<std::string>>& rows,
                                    std::string_view sides) {
    std::vector<std::size_t> widths(sides.size());
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max(widths[i], std::min(row[i].size(), widest_column));
    }
    std::vector<std::string> lines;
    for (const std::vector<std::string>& row : rows) {
        std::string& line = lines.emplace_back();
        for (std::size_t i = 0; i < row.size(); ++i) {
            line += sides[i] == '<' ? fmt::format("{:<{}}  ", row[i], widths[i])
                                    : fmt::format("{:>{}}  ", row[i], widths[i]);
        }
        line.erase(line.find_last_not_of(' ') + 1);
    }
    return lines;
}

std::string milliseconds_cell(std::optional<Duration> duration) {
    return duration ? fmt::format("{:.3f}", static_cast<double>(duration->count()) / 1e6) : "-";
}

std::string bitrate_words(std::uint32_t bitrate) {
    return bitrate < 1'000'000 ? fmt::format("{:g} kbit/s", bitrate / 1e3)
                               : fmt::format("{:g} Mbit/s", bitrate / 1e6);
}

std::vector<std::string> counts_table(const TrafficCounts& counts, const KnownBuses& buses,
                                      const std::map<std::string_view, double>& recent_loads) {
    if (counts.channels().empty()) return {"no frames"};
    std::vector<std::string> lines;
    for (const auto& [name, channel] : counts.channels()) {
        const KnownBus& bus = buses.of(name);
        const auto recent = recent_loads.find(name);
        const std::optional<double> load =
            recent != recent_loads.end() ? recent->second : channel.load();
        if (!lines.empty()) lines.emplace_back();
        lines.push_back(fmt::format(
            "{}: {}, {}, load {} at {}{}", name, counted(channel.frames, "frame", "frames"),
            counted(channel.errors, "error", "errors"),
            load ? fmt::format("{:.1f}%", 100 * *load) : "unknown", bitrate_words(bus.bitrate),
            bus.bitrate_assumed ? " (assumed; give --bitrate)" : ""));
        std::vector<std::vector<std::string>> rows{
            {"ID", "message", "count", "period ms", "max gap ms", "value"}};
        for (const auto& [key, row] : channel.rows) rows.push_back(counts_row(row, bus.database));
        std::ranges::move(in_columns(rows, "><>>><"), std::back_inserter(lines));
        if (channel.unlisted > 0) {
            lines.push_back(fmt::format("and {} frames of IDs past the first {}", channel.unlisted,
                                        TrafficCounts::most_rows));
        }
    }
    return lines;
}

}  // namespace liftbench::bench
