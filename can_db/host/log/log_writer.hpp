#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench {

/// Puts frames into one file format. Each call appends to `out`, and `begin` comes first.
class LogWriter {
public:
    virtual ~LogWriter() = default;

    /// `first` is the time of the first frame, and `origin` that of the frames' source.
    virtual void begin(std::string& /*out*/, Time /*first*/, std::optional<Time> /*origin*/) {}
    virtual void write(std::string& out, const LogFrame& frame) = 0;
    virtual void end(std::string& /*out*/) {}

    /// What the format could not hold of the source, if anything.
    virtual std::string trouble() const { return {}; }
};

std::unique_ptr<LogWriter> candump_writer();
std::unique_ptr<LogWriter> asc_writer();
std::unique_ptr<LogWriter> pcapng_writer();

enum class CsvRows : std::uint8_t { frames, signals };

/// `database` must outlive the writer.
std::unique_ptr<LogWriter> csv_writer(const dbc::Database& database, CsvRows rows);

// What the writers share with other output.

/// Appends the frame's data, in two upper-case digits a byte.
void append_hex(std::string& out, const LogFrame& frame, bool spaced = false);

/// Appends a time in seconds with six decimals, or nine where those are needed.
void append_seconds(std::string& out, Time time);

/// The frame's kind: `data`, `remote` or `error`.
std::string_view kind_of(const LogFrame& frame);

}  // namespace liftbench
