// The headers of CSV files with a row for each frame. Columns are known by their names, in any
// order.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/log/log_line.hpp>

namespace liftbench {

using Cells = std::vector<std::string>;

enum class CsvField : std::uint8_t {
    time,
    id,
    data,
    length,
    extended,
    channel,
    type,
    remote,
    error,
    fd,
    brs,
    esi,
    direction
};
constexpr std::size_t csv_fields = 13;

struct CsvDialect {
    enum class Data : std::uint8_t { spaced_hex, hex, base64, cell_for_each_byte };

    std::string_view tool;

    /// The columns' names by CsvField, in lower case and without spaces or underscores.
    std::array<std::string_view, csv_fields> names;
    Data data;
    TimeUnit unit = TimeUnit::seconds;
    std::string_view channel_prefix;
    bool is_ours = false;
};

/// Where a file has each field.
struct CsvHeader {
    static constexpr std::size_t absent = SIZE_MAX;

    const CsvDialect* dialect = nullptr;
    char separator = ',';
    std::array<std::size_t, csv_fields> places{};
    std::vector<std::size_t> byte_places;
};

/// Splits a row as RFC 4180 has it, and trims each cell.
void split_row(std::string_view row, char separator, Cells& cells);

/// Nothing if the line is no header that is known. Throws Unreadable if it lacks just one column.
std::optional<CsvHeader> to_header(std::string_view line);

}  // namespace liftbench
