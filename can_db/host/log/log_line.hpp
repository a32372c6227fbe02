#pragma once

// What the readers of text logs share.

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench {

/// Thrown for a line that cannot be read.
struct Unreadable {
    std::string cause;
};

/// What a line is, and what it might be if the log ends in it.
enum class LineKind : std::uint8_t {
    no_frame,
    frame,
    frame_or_more_bytes,   ///< nothing in the line says how many bytes there are
    frame_or_more_digits,  ///< its last byte is decimal, and has room for another digit
    frame_lacking_digit,   ///< its last byte has one hexadecimal digit
};

/// A line's words, to be taken from the front. Past the last, a word is empty.
class Words {
public:
    explicit Words(std::string_view line) : rest_{line} { take(); }

    bool done() const { return next_.empty(); }
    std::string_view peek() const { return next_; }

    std::string_view take() {
        const std::string_view word = next_;
        const char* start = rest_.data();
        const char* const last = start + rest_.size();
        while (start != last && is_blank(*start)) ++start;
        const char* end = start;
        while (end != last && (*end > ' ' || !is_blank(*end))) ++end;
        next_ = {start, end};
        rest_ = {end, last};
        return word;
    }

private:
    static bool is_blank(char c) { return c == ' ' || c == '\t'; }

    std::string_view rest_;
    std::string_view next_;
};

/// Whether `word` is `wanted`, which is in lower case, in any letter case.
inline bool is_word(std::string_view word, std::string_view wanted) {
    return std::ranges::equal(word, wanted, [](char c, char lower) {
        return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower;
    });
}

inline std::optional<std::uint32_t> to_number(std::string_view word, int base) {
    std::uint32_t value = 0;
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
    if (error != std::errc{} || rest != word.data() + word.size()) return std::nullopt;
    return value;
}

/// Throws Unreadable, saying that `what` was expected.
[[noreturn]] void refuse_word(std::string_view word, std::string_view what);

inline std::uint32_t number_up_to(std::string_view word, int base, std::uint32_t most,
                                  std::string_view what) {
    const std::optional<std::uint32_t> value = to_number(word, base);
    if (!value || *value > most) refuse_word(word, what);
    return *value;
}

enum class TimeUnit : std::uint8_t { seconds, milliseconds, microseconds };

/// A time with any number of decimals, after a point or a comma, to the nearest nanosecond. It may
/// be negative.
std::optional<Time> to_log_time(std::string_view word, TimeUnit unit = TimeUnit::seconds);

/// A date and time of day in this machine's time zone, as time since 1970. Accepts `Sat Sep 30
/// 10:06:13.191 pm 2017`, its German form, `30.09.2017 22:06:13.191` and `2017-09-30 22:06:13.191`.
std::optional<Time> to_date(Words words);

/// The same for a date's fields, with the year and the month as people count them. Nothing if one
/// is out of range.
std::optional<Time> to_date(int year, int month, int day, Duration time_of_day);

/// Takes a number up to 9999 and the `separator` after it from the front of `word`. -1 if there is
/// none.
int take_field(std::string_view& word, char separator);

inline std::string_view without_0x(std::string_view word) {
    return is_word(word.substr(0, 2), "0x") ? word.substr(2) : word;
}

/// An ID that is extended if the log says so, or if it is above 7FF. Throws Unreadable.
FrameId to_id(std::string_view word, int base, bool extended);

/// Reads `Rx` or `Tx`, and says whether it is `Tx`. Throws Unreadable.
bool is_sent(std::string_view word);

/// Reads as many bytes as the frame's length. Throws Unreadable.
LineKind read_bytes(Words& words, int base, LogFrame& frame);

/// Makes `frame` an error frame of a log that does not give it in SocketCAN's form.
LineKind make_bus_error(LogFrame& frame);

/// The lines of a format that is known by its header, in order.
class LogLines {
public:
    virtual ~LogLines() = default;

    /// The frame's channel is valid until the next call, if `line` is. Throws Unreadable.
    virtual LineKind read(std::string_view line, LogFrame& frame) = 0;

    /// A warning about the line that was just read, which is given once. Usually empty.
    virtual std::string_view take_warning() { return {}; }

    /// As `FrameSource::origin`.
    virtual std::optional<Time> origin() const { return std::nullopt; }
};

// Each of these gives the reader of its format if `line` is one by which that is known, or null.
// They throw Unreadable for a header that is theirs, but of no use.

std::unique_ptr<LogLines> trc_lines(std::string_view line);
std::unique_ptr<LogLines> csv_lines(std::string_view line);
std::unique_ptr<LogLines> busmaster_lines(std::string_view line);
std::unique_ptr<LogLines> canutils_lines(std::string_view line);

}  // namespace liftbench
