#include <cctype>
#include <ctime>

#include <fmt/format.h>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr auto latest_log_second = std::chrono::floor<std::chrono::seconds>(latest_log_time);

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

/// Takes a number and the `separator` after it from the front of `word`. -1 if there is none.
int take_field(std::string_view& word, char separator) {
    const std::string_view digits = word.substr(0, word.find(separator));
    word.remove_prefix(std::min(word.size(), digits.size() + 1));
    const std::uint32_t value = to_number(digits, 10).value_or(UINT32_MAX);
    return value <= 9999 ? static_cast<int>(value) : -1;
}

}  // namespace

void refuse_word(std::string_view word, std::string_view what) {
    throw Unreadable{word.empty() ? fmt::format("it ends before {}", what)
                                  : fmt::format("expected {}, not {}", what, quote(word))};
}

std::optional<Time> to_log_time(std::string_view word) {
    const Decimal whole = leading_digits(word, 18);
    const std::chrono::seconds seconds{whole.value};
    if (seconds >= latest_log_second) return std::nullopt;
    if (whole.size == word.size())
        return whole.size > 0 ? std::optional<Time>{seconds} : std::nullopt;
    if ((word[whole.size] != '.' && word[whole.size] != ',') || word.size() == 1)
        return std::nullopt;
    word.remove_prefix(whole.size + 1);
    const Decimal part = leading_digits(word, 10);
    if (part.size < word.size() && word.find_first_not_of("0123456789") != std::string_view::npos)
        return std::nullopt;
    std::int64_t tenths = part.value;  // of a nanosecond
    for (std::size_t decimals = part.size; decimals < 10; ++decimals) tenths *= 10;
    return seconds + Time{(tenths + 5) / 10};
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
    const bool sound = date.tm_hour >= 0 && date.tm_hour < 24 && date.tm_min >= 0 &&
                       date.tm_min < 60 && date.tm_mon >= 0 && date.tm_mon < 12 &&
                       date.tm_mday >= 1 && date.tm_mday <= 31 && date.tm_year >= 1969 &&
                       date.tm_year <= 2111;
    if (!sound || !seconds || *seconds >= 61s) return std::nullopt;
    date.tm_year -= 1900;
    return std::max(Time{0}, std::chrono::seconds{std::mktime(&date)} + *seconds);
}

}  // namespace liftbench
