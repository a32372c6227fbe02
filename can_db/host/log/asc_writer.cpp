#include <algorithm>
#include <ctime>
#include <iterator>
#include <map>

#include <fmt/chrono.h>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/log/log_writer.hpp>

namespace liftbench {
namespace {

/// A time beyond this counts from 1970. ASC has the date in its header, and small times.
constexpr Time longest_measurement = std::chrono::years{10};

/// The header's date, with three decimals, since CANoe takes no more.
std::string asc_date(Time since_1970) {
    const std::tm date = fmt::localtime(static_cast<std::time_t>(since_1970 / 1s));
    return fmt::format("{0:%a %b %d %I:%M:%S}.{1:03} {2} {0:%Y}", date, since_1970 % 1s / 1ms,
                       date.tm_hour < 12 ? "am" : "pm");
}

class AscWriter final : public LogWriter {
public:
    void begin(std::string& out, Time first, std::optional<Time> origin) override {
        // A second to spare, since the stamps of two interfaces may be out of order.
        if (first > longest_measurement)
            zero_ = std::chrono::floor<std::chrono::seconds>(first) - 1s;
        fmt::format_to(
            std::back_inserter(out),
            "date {0}\nbase hex  timestamps absolute\ninternal events logged\n"
            "// version 9.0.0\nBegin Triggerblock {0}\n   0.000000 Start of measurement\n",
            asc_date(zero_ > 0s ? zero_ : origin.value_or(0s)));
    }

    void write(std::string& out, const LogFrame& frame) override {
        const auto to = std::back_inserter(out);
        too_early_ += frame.timed && frame.time < zero_ ? 1 : 0;
        const std::int64_t micros = std::max(frame.time - zero_, Time{0}) / 1us;
        fmt::format_to(to, "{:4}.{:06} ", micros / 1'000'000, micros % 1'000'000);
        const std::uint32_t channel = number_of(frame.channel);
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
        if (frame.is_data() && frame.length > 0) append_hex(out += ' ', frame, true);
        if (frame.is_data() && frame.fd) {
            // Duration and bit count, flags, and then the CRC and four words of bit timing.
            fmt::format_to(to, " {0:8} {0:4} {1:8x} {0:8} {0:8} {0:8} {0:8} {0:8}", 0,
                           0x1000 | (frame.switches_bitrate ? 0x2000 : 0) |
                               (frame.error_passive ? 0x4000 : 0));
        }
        out += '\n';
    }

    void end(std::string& out) override { out += "End TriggerBlock\n"; }

    std::string trouble() const override {
        if (too_early_ == 0) return {};
        return fmt::format(
            "{} of its frames are from before the first, and are written at time 0; "
            "sort the log by time",
            too_early_);
    }

private:
    /// The channel's number in the log. A name that is a number keeps it, and vcan0 gets 1. If that
    /// number is taken, the next free one is used.
    std::uint32_t number_of(std::string_view channel) {
        if (const auto known = numbers_.find(channel); known != numbers_.end())
            return known->second;
        const std::size_t digits = channel.find_last_not_of("0123456789") + 1;
        std::uint32_t number =
            to_number(channel.substr(digits), 10).value_or(0) + (digits > 0 ? 1 : 0);
        while (std::ranges::count(numbers_, number, &Numbers::value_type::second) > 0) ++number;
        return numbers_[std::string{channel}] = number;
    }

    using Numbers = std::map<std::string, std::uint32_t, std::less<>>;

    Time zero_{0};
    std::uint64_t too_early_ = 0;
    Numbers numbers_;
};

}  // namespace

std::unique_ptr<LogWriter> asc_writer() { return std::make_unique<AscWriter>(); }

}  // namespace liftbench
