#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench {

/// Puts frames into one file format. Each call appends to `out`, and `begin` comes first.
class LogWriter {
public:
    virtual ~LogWriter() = default;

    /// `first` is the time of the first frame, and `origin` that of the frames' source.
    virtual void begin(std::string& /*out*/, Time /*first*/, std::optional<Time> /*origin*/) {}
    /// `message` is the frame's message, or null.
    virtual void write(std::string& out, const LogFrame& frame, const dbc::Message* message) = 0;

    /// Only a format of signals takes a transfer. The others have its frames.
    virtual void write_transfer(std::string& /*out*/, const Transfer& /*transfer*/,
                                const dbc::Message* /*message*/) {}
    virtual void end(std::string& /*out*/) {}

    /// After `end`: what should replace the start of the file, where that is possible.
    virtual std::string final_header() const { return {}; }

    /// What the format had to change of the source, if anything.
    virtual std::string trouble() const { return {}; }

    /// Frames whose times the format could not hold.
    virtual std::uint64_t mistimed() const { return 0; }
};

std::unique_ptr<LogWriter> candump_writer();
std::unique_ptr<LogWriter> asc_writer();
std::unique_ptr<LogWriter> blf_writer();
std::unique_ptr<LogWriter> trc_writer();
std::unique_ptr<LogWriter> pcapng_writer();

enum class CsvRows : std::uint8_t { frames, signals };

std::unique_ptr<LogWriter> csv_writer(CsvRows rows);

/// The start of a log that has a date in its header, and times that count from it.
struct DatedStart {
    DatedStart() = default;
    DatedStart(Time first, std::optional<Time> origin);

    Time zero{0};              ///< the source's time at the start
    std::optional<Time> date;  ///< of the start, since 1970
};

/// Numbers for channels, in formats that have no names. A name that is a number keeps it, and vcan0
/// gets 1. If that number is taken, the next free one is used.
class ChannelNumbers {
public:
    std::uint16_t of(std::string_view channel);

private:
    std::map<std::string, std::uint16_t, std::less<>> numbers_;
};

/// The fields of a time since 1970, in this machine's time zone.
std::tm local_date(Time since_1970);

// What the writers share with other output.

/// Appends data, in two upper-case digits a byte.
void append_hex(std::string& out, std::span<const std::uint8_t> bytes, bool spaced = false);

/// Appends a time in seconds with six decimals, or nine where those are needed.
void append_seconds(std::string& out, Time time);

/// The frame's kind: `data`, `remote` or `error`.
std::string_view kind_of(const LogFrame& frame);

}  // namespace liftbench
