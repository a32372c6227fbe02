#include <ctime>
#include <iterator>

#include <fmt/chrono.h>

#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

/// The header's date, with three decimals, since CANoe takes no more.
std::string asc_date(Time since_1970) {
    const std::tm date = local_date(since_1970);
    return fmt::format("{0:%a %b %d %I:%M:%S}.{1:03} {2} {0:%Y}", date, since_1970 % 1s / 1ms,
                       date.tm_hour < 12 ? "am" : "pm");
}

class AscWriter final : public LogWriter {
public:
    void begin(std::string& out, Time first, std::optional<Time> origin) override {
        start_ = {first, origin};
        fmt::format_to(
            std::back_inserter(out),
            "date {0}\nbase hex  timestamps absolute\ninternal events logged\n"
            "// version 9.0.0\nBegin Triggerblock {0}\n   0.000000 Start of measurement\n",
            asc_date(start_.date.value_or(0s)));
    }

    void write(std::string& out, const LogFrame& frame, const dbc::Message* /*message*/) override {
        const auto to = std::back_inserter(out);
        std::string time;
        append_seconds(time, std::chrono::floor<std::chrono::microseconds>(
                                 frame.timed ? frame.time - start_.zero : 0s));
        fmt::format_to(to, "{:>11} ", time);
        const std::uint16_t channel = channels_.of(frame.channel);
        const std::string id =
            fmt::format("{:X}{}", frame.id.number(), frame.id.is_extended() ? "x" : "");
        const char* direction = frame.sent ? "Tx" : "Rx";
        if (frame.is_error()) {
            fmt::format_to(to, "{}  ErrorFrame", channel);
        } else if (frame.fd) {
            fmt::format_to(to, "CANFD {:3} {} {:>10} {:33} {:d} {:d} {:x} {:2}", channel, direction,
                           id, "", frame.switches_bitrate, frame.error_passive,
                           fd_dlc(frame.length), frame.length);
        } else {
            fmt::format_to(to, "{}  {:<15} {}   {} {}", channel, id, direction,
                           frame.id.is_remote() ? 'r' : 'd', frame.length);
        }
        if (frame.is_data() && frame.length > 0) append_hex(out += ' ', frame.bytes(), true);
        if (frame.is_data() && frame.fd) {
            // Duration and bit count, flags, and then the CRC and four words of bit timing.
            fmt::format_to(to, " {0:8} {0:4} {1:8x} {0:8} {0:8} {0:8} {0:8} {0:8}", 0,
                           0x1000 | (frame.switches_bitrate ? 0x2000 : 0) |
                               (frame.error_passive ? 0x4000 : 0));
        }
        out += '\n';
    }

    void end(std::string& out) override { out += "End TriggerBlock\n"; }

private:
    DatedStart start_;
    ChannelNumbers channels_;
};

}  // namespace

std::unique_ptr<LogWriter> asc_writer() { return std::make_unique<AscWriter>(); }

}  // namespace liftbench
