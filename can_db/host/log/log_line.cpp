#include <cctype>
#include <ctime>

#include <fmt/format.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

struct Decimal {
    std::int64_t value = 0;
    std::size_t size = 0;
};

Decimal leading_digits(std::string_view word, std::size_t most) {
    Decimal number;
    for (const std::size_t end = std::min(word.size(), most); number.size < end; ++number.size) {
        const unsigned digit = static_cast<unsigned char>(word[number.size]) - unsigned{'0'};
        if (digit > 9) break;
        number.value = number.value * 10 + digit;
    }
    return number;
}

/// The month that a word names, counted from 0.
std::optional<int> to_month(std::string_view word) {
    constexpr std::array<std::array<std::string_view, 2>, 12> names{{{"jan", "jän"},
                                                                     {"feb", "feb"},
                                                                     {"mar", "mrz"},
                                                                     {"apr", "apr"},
                                                                     {"may", "mai"},
                                                                     {"jun", "jun"},
                                                                     {"jul", "jul"},
                                                                     {"aug", "aug"},
                                                                     {"sep", "sep"},
                                                                     {"oct", "okt"},
                                                                     {"nov", "nov"},
                                                                     {"dec", "dez"}}};
    const std::string name = lower(word);
    if (name.size() > 2 && name[0] == 'm' && static_cast<unsigned char>(name[1]) >= 0x80)
        return 2;  // März, in whatever encoding
    const auto* found = std::ranges::find_if(names, [&](const auto& month) {
        return name.starts_with(month[0]) || name.starts_with(month[1]);
    });
    if (found == names.end()) return std::nullopt;
    return static_cast<int>(found - names.begin());
}

}  // namespace

void refuse_word(std::string_view word, std::string_view what) {
    throw Unreadable{word.empty() ? fmt::format("it ends before {}", what)
                                  : fmt::format("expected {}, not {}", what, quote(word))};
}

std::optional<Time> to_log_time(std::string_view word, TimeUnit unit) {
    constexpr auto units = std::to_array<Duration>({1s, 1ms, 1us});
    constexpr auto most_units =
        std::to_array({latest_log_time / 1s, latest_log_time / 1ms, latest_log_time / 1us});
    const auto which = static_cast<std::size_t>(unit);
    const std::size_t most_decimals = 10 - 3 * which;
    const int sign = word.starts_with('-') ? -1 : 1;
    if (sign < 0) word.remove_prefix(1);
    const Decimal whole = leading_digits(word, 18);
    if (whole.value >= most_units[which]) return std::nullopt;
    const Time time = whole.value * units[which];
    if (whole.size == word.size())
        return whole.size > 0 ? std::optional{sign * time} : std::nullopt;
    if ((word[whole.size] != '.' && word[whole.size] != ',') || word.size() == 1)
        return std::nullopt;
    word.remove_prefix(whole.size + 1);
    const Decimal part = leading_digits(word, most_decimals);
    if (part.size < word.size() && word.find_first_not_of("0123456789") != std::string_view::npos)
        return std::nullopt;
    std::int64_t tenths = part.value;  // of a nanosecond
    for (std::size_t decimals = part.size; decimals < most_decimals; ++decimals) tenths *= 10;
    return sign * (time + Time{(tenths + 5) / 10});
}

int take_field(std::string_view& word, char separator) {
    const std::string_view digits = word.substr(0, word.find(separator));
    word.remove_prefix(std::min(word.size(), digits.size() + 1));
    const std::uint32_t value = to_number(digits, 10).value_or(UINT32_MAX);
    return value <= 9999 ? static_cast<int>(value) : -1;
}

std::optional<Time> to_date(int year, int month, int day, Duration time_of_day) {
    if (year < 1969 || year > 2111 || month < 1 || month > 12 || day < 1 || day > 31 ||
        time_of_day < 0s || time_of_day > 24h)
        return std::nullopt;
    std::tm date{.tm_sec = static_cast<int>(time_of_day % 1min / 1s),
                 .tm_min = static_cast<int>(time_of_day % 1h / 1min),
                 .tm_hour = static_cast<int>(time_of_day / 1h),
                 .tm_mday = day,
                 .tm_mon = month - 1,
                 .tm_year = year - 1900,
                 .tm_isdst = -1};
    return std::max(Time{0}, std::chrono::seconds{std::mktime(&date)} + time_of_day % 1s);
}

std::optional<Time> to_date(Words words) {
    std::tm date{.tm_hour = -1, .tm_mon = -1, .tm_year = -1, .tm_isdst = -1};
    std::optional<Time> seconds;
    std::optional<int> half_day;
    for (bool first = true; !words.done(); first = false) {
        std::string_view word = words.take();
        if (first && to_month(words.peek()) && !to_log_time(word)) continue;  // the weekday
        if (word.ends_with('.') || word.ends_with(',')) word.remove_suffix(1);
        if (word.find(':') != std::string_view::npos) {
            date.tm_hour = take_field(word, ':');
            date.tm_min = take_field(word, ':');
            seconds = word.empty() ? Time{0} : to_log_time(word);
        } else if (word.find('-') == 4) {
            date.tm_year = take_field(word, '-');
            date.tm_mon = take_field(word, '-') - 1;
            date.tm_mday = take_field(word, '-');
        } else if (std::ranges::count(word, '.') == 2) {
            date.tm_mday = take_field(word, '.');
            date.tm_mon = take_field(word, '.') - 1;
            date.tm_year = take_field(word, '.');
        } else if (is_word(word, "am") || is_word(word, "pm")) {
            half_day = is_word(word, "am") ? 0 : 12;
        } else if (to_number(word, 10)) {
            int& field = word.size() > 2 ? date.tm_year : date.tm_mday;
            field = take_field(word, ' ');
        } else if (const std::optional<int> month = to_month(word)) {
            if (date.tm_mon >= 0) return std::nullopt;
            date.tm_mon = *month;
        } else {
            return std::nullopt;
        }
    }
    if (half_day && date.tm_hour >= 0 && date.tm_hour <= 12)
        date.tm_hour = date.tm_hour % 12 + *half_day;
    const bool sound =
        date.tm_hour >= 0 && date.tm_hour < 24 && date.tm_min >= 0 && date.tm_min < 60;
    if (!sound || !seconds || *seconds < 0s || *seconds >= 61s) return std::nullopt;
    return to_date(date.tm_year, date.tm_mon + 1, date.tm_mday,
                   date.tm_hour * 1h + date.tm_min * 1min + *seconds);
}

FrameId to_id(std::string_view word, int base, bool extended) {
    const std::uint32_t number =
        number_up_to(base == 16 ? without_0x(word) : word, base, CAN_EFF_MASK,
                     base == 16 ? "a hexadecimal ID" : "a decimal ID");
    return extended || number > CAN_SFF_MASK ? FrameId::extended(number)
                                             : FrameId::standard(number);
}

bool is_sent(std::string_view word) {
    if (!is_word(word, "tx") && !is_word(word, "rx")) refuse_word(word, "Rx or Tx");
    return is_word(word, "tx");
}

LineKind read_bytes(Words& words, int base, LogFrame& frame) {
    std::string_view last;
    for (std::size_t i = 0; i < frame.length; ++i) {
        last = base == 16 ? without_0x(words.take()) : words.take();
        frame.data[i] = static_cast<std::uint8_t>(
            number_up_to(last, base, 0xFF,
                         base == 16 ? "a hexadecimal byte" : "a decimal byte, as the header says"));
    }
    for (Words trailer = words; !trailer.done();) {
        const std::string_view word = trailer.take();
        if ((is_word(word, "rx") || is_word(word, "tx")) && !trailer.done())
            throw Unreadable{"two lines have run together"};
    }
    if (!words.done() || last.empty()) return LineKind::frame;
    if (base == 16) return last.size() == 1 ? LineKind::frame_lacking_digit : LineKind::frame;
    const bool open = last.size() < 3 && frame.data[frame.length - 1U] <= 25;
    return open ? LineKind::frame_or_more_digits : LineKind::frame;
}

LineKind make_bus_error(LogFrame& frame) {
    frame.id = FrameId::from_raw(CAN_ERR_FLAG | CAN_ERR_BUSERROR);
    frame.length = CAN_ERR_DLC;
    return LineKind::frame;
}

}  // namespace liftbench
