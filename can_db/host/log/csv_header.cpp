#include <algorithm>
#include <span>

#include <fmt/format.h>
#include <linux/can.h>

#include <liftbench/can_db/host/log/csv_header.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {

namespace {

/// The first four fields are those by which a header is known, and which it must have.
constexpr std::size_t needed_fields = 4;

constexpr auto csv_dialects = std::to_array<CsvDialect>({
    {"liftbench",
     {"times", "id", "data", "length", "extended", "channel", "type", "", "", "fd", "brs", "esi",
      "direction"},
     CsvDialect::Data::spaced_hex,
     TimeUnit::seconds,
     "",
     true},
    {"CANedge",
     {"timestampepoch", "id", "databytes", "datalength", "ide", "buschannel", "", "rtr", "", "edl",
      "brs", "esi", "dir"},
     CsvDialect::Data::hex},
    {"python-can",
     {"timestamp", "arbitrationid", "data", "dlc", "extended", "", "", "remote", "error"},
     CsvDialect::Data::base64},
    {"SavvyCAN",
     {"timestamp", "id", "d1", "len", "extended", "bus", "", "", "", "", "", "", "dir"},
     CsvDialect::Data::cell_for_each_byte,
     TimeUnit::microseconds,
     "can"},
});

std::optional<CsvHeader> header_in(const Cells& names, char separator, int may_lack) {
    const auto place_of = [&](std::string_view name) {
        const auto found = std::ranges::find(names, name);
        return name.empty() || found == names.end()
                   ? CsvHeader::absent
                   : static_cast<std::size_t>(found - names.begin());
    };
    for (const CsvDialect& dialect : csv_dialects) {
        CsvHeader header{&dialect, separator};
        std::ranges::transform(dialect.names, header.places.begin(), place_of);
        if (std::ranges::count(std::span{header.places}.first<needed_fields>(), CsvHeader::absent) >
            may_lack)
            continue;
        // An FD frame's bytes may go on past the last column that has a name.
        for (std::size_t byte = 1, unnamed = names.size(); byte <= CANFD_MAX_DLEN; ++byte) {
            const std::size_t place = place_of(fmt::format("d{}", byte));
            header.byte_places.push_back(place != CsvHeader::absent ? place : unnamed++);
        }
        return header;
    }
    return std::nullopt;
}

std::optional<CsvHeader> find_header(std::string_view line, int may_lack) {
    std::string plain = lower(line);
    if (plain.find("time") == std::string::npos) return std::nullopt;
    std::erase_if(plain, [](char c) { return c == ' ' || c == '_'; });
    Cells names;
    for (const char separator : {',', ';', '\t', '|'}) {
        split_row(plain, separator, names);
        while (!names.empty() && names.back().empty()) names.pop_back();
        if (std::optional<CsvHeader> header = header_in(names, separator, may_lack)) return header;
    }
    return std::nullopt;
}

}  // namespace

void split_row(std::string_view row, char separator, Cells& cells) {
    cells.assign(1, {});
    bool quoted = false;
    for (std::size_t i = 0; i < row.size(); ++i) {
        if (row[i] == separator && !quoted) {
            cells.emplace_back();
        } else if (row[i] != '"' || (quoted && row.substr(i).starts_with("\"\""))) {
            cells.back() += row[i];
            i += row[i] == '"' ? 1 : 0;
        } else {
            quoted = !quoted;
        }
    }
    for (std::string& cell : cells) cell = std::string{trim(cell)};
}

std::optional<CsvHeader> to_header(std::string_view line) {
    if (std::optional<CsvHeader> whole = find_header(line, 0)) return whole;
    const std::optional<CsvHeader> header = find_header(line, 1);
    if (!header) return std::nullopt;
    const auto field = static_cast<std::size_t>(
        std::ranges::find(header->places, CsvHeader::absent) - header->places.begin());
    throw Unreadable{fmt::format("this is nearly the header of {}'s CSV, but lacks the column {}",
                                 header->dialect->tool, header->dialect->names.at(field))};
}

}  // namespace liftbench
