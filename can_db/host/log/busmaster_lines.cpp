// BUSMASTER's CAN and J1939 logs, with the grammar that Wireshark's reader gives them.

#include <algorithm>
#include <string>
#include <utility>

#include <linux/can.h>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

/// Reads `14:10:00:5000`, whose last field counts in `unit`.
std::optional<Duration> busmaster_time(std::string_view word, Duration unit) {
    const int hours = take_field(word, ':');
    const int minutes = take_field(word, ':');
    const int seconds = take_field(word, ':');
    const int parts = take_field(word, ':');
    if (std::min({hours, minutes, seconds, parts}) < 0 || !word.empty()) return std::nullopt;
    return hours * 1h + minutes * 1min + seconds * 1s + parts * unit;
}

class BusmasterLines final : public LogLines {
public:
    LineKind read(std::string_view line, LogFrame& frame) override {
        line = trim(line);
        if (line.starts_with(';')) return LineKind::no_frame;
        if (line.starts_with("***")) {
            std::string text = lower(line);
            std::ranges::replace(text, '*', ' ');
            read_header(Words{text});
            return LineKind::no_frame;
        }
        Words words{line};
        const std::optional<Duration> stamp = busmaster_time(words.peek(), 100us);
        if (!stamp) refuse_word(words.peek(), "a time such as 14:10:00:5000");
        words.take();
        frame.time = follow_clock(*stamp);
        return to_number(words.peek(), 10) ? read_j1939(words, frame) : read_can(words, frame);
    }

    std::optional<Time> origin() const override { return origin_; }

private:
    enum class Clock : std::uint8_t { time_of_day, since_start, since_last_frame };

    void read_header(Words words) {
        const std::string_view first = words.take();
        if (first == "hex" || first == "dec") base_ = first == "hex" ? 16 : 10;
        if (first == "start" && words.peek() == "date") read_start(words);
        if (words.peek() != "mode") return;
        if (first == "system") clock_ = Clock::time_of_day;
        if (first == "absolute") clock_ = Clock::since_start;
        if (first == "relative") clock_ = Clock::since_last_frame;
    }

    /// Reads `date and time 4:3:2025 14:10:0:0`, in which the day comes first.
    void read_start(Words words) {
        while (!words.done() && words.peek().find(':') == std::string_view::npos) words.take();
        std::string_view date = words.take();
        const int day = take_field(date, ':');
        const int month = take_field(date, ':');
        start_of_day_ = busmaster_time(words.take(), 1ms).value_or(-1s);
        start_ = to_date(take_field(date, ':'), month, day, start_of_day_);
        begun_ = false;
    }

    // A file may hold several sessions. Times count as in the first, so that they go on rising.
    Time follow_clock(Duration stamp) {
        if (!std::exchange(begun_, true)) {
            last_ = clock_ == Clock::time_of_day && start_ ? start_of_day_ : 0s;
            if (start_ && !origin_) origin_ = *start_ - last_;
            shift_ = start_ && origin_ ? *start_ - last_ - *origin_ : 0s;
        }
        if (clock_ == Clock::since_last_frame) return shift_ = within_log_times(shift_ + stamp);
        if (std::exchange(last_, stamp) - stamp > 12h) shift_ = within_log_times(shift_ + 24h);
        return within_log_times(shift_ + stamp);
    }

    /// Reads direction, channel, ID, type, length and bytes.
    LineKind read_can(Words words, LogFrame& frame) const {
        frame.sent = is_sent(words.take());
        frame.channel = words.take();
        number_up_to(frame.channel, 10, UINT32_MAX, "a channel's number");
        const std::string_view id = words.take();
        const std::string type = lower(words.take());
        if (type == "err") return make_bus_error(frame);
        const bool remote = type == "sr" || type == "xr";
        frame.fd = type == "s-fd" || type == "x-fd";
        if (!remote && !frame.fd && type != "s" && type != "x")
            refuse_word(type, "s, x, sr, xr, s-fd, x-fd or ERR");
        frame.id = to_id(id, base_, type.front() == 'x');
        if (remote) frame.id = frame.id.as_remote();
        return read_data(words, frame);
    }

    /// Reads channel, ID, PGN, type, source, destination, priority, direction, length and bytes.
    LineKind read_j1939(Words words, LogFrame& frame) const {
        frame.channel = words.take();
        frame.id = to_id(words.take(), base_, true);
        for (int field = 0; field < 5; ++field) words.take();
        frame.sent = is_sent(words.take());
        return read_data(words, frame);
    }

    LineKind read_data(Words words, LogFrame& frame) const {
        frame.length = static_cast<std::uint8_t>(
            frame.fd ? number_up_to(words.take(), 10, CANFD_MAX_DLEN, "a length up to 64")
                     : number_up_to(words.take(), 10, CAN_MAX_DLEN, "a length up to 8"));
        return frame.id.is_remote() ? LineKind::frame : read_bytes(words, base_, frame);
    }

    int base_ = 16;
    Clock clock_ = Clock::time_of_day;
    std::optional<Time> start_;  // of this session
    Duration start_of_day_{0};   // the time of day of `start_`
    bool begun_ = false;         // this session has had a frame
    Duration last_{0};
    Duration shift_{0};
    std::optional<Time> origin_;
};

}  // namespace

std::unique_ptr<LogLines> busmaster_lines(std::string_view line) {
    const std::string start = lower(line.substr(0, 20));
    const bool known = start.starts_with("***busmaster") ||
                       start.starts_with("***[start logging") || start.starts_with("***hex***") ||
                       start.starts_with("***dec***") || busmaster_time(Words{line}.peek(), 100us);
    return known ? std::make_unique<BusmasterLines>() : nullptr;
}

}  // namespace liftbench
