#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string_view>

#include <fmt/compile.h>

#include <liftbench/can_db/host/dbc/decimal_scale.hpp>

namespace liftbench::dbc {
namespace {

constexpr int most_places = 24;
constexpr std::int64_t largest_whole = 1'000'000'000'000'000'000;

/// `digits` times 10^`exponent`.
struct Scientific {
    std::int64_t digits = 0;
    int exponent = 0;
};

/// The shortest decimal number that reads as this double, and so the one that the DBC has.
Scientific shortest_decimal(double value) {
    std::array<char, 32> chars{};
    const std::string_view text{
        chars.data(), std::to_chars(chars.data(), chars.data() + chars.size(), std::abs(value),
                                    std::chars_format::scientific)
                          .ptr};
    const std::size_t mark = text.find('e');
    Scientific number{0, std::stoi(std::string{text.substr(mark + 1)}) + 1};
    for (const char c : text.substr(0, mark)) {
        if (c == '.') continue;
        number.digits = number.digits * 10 + (value < 0 ? '0' - c : c - '0');
        --number.exponent;
    }
    return number;
}

std::optional<std::int64_t> in_places(Scientific number, int places) {
    for (int zeros = number.exponent + places; zeros > 0; --zeros) {
        if (std::abs(number.digits) > largest_whole / 10) return std::nullopt;
        number.digits *= 10;
    }
    return number.digits;
}

}  // namespace

std::optional<DecimalScale> decimal_scale(double factor, double offset) {
    const Scientific times = shortest_decimal(factor);
    const Scientific plus = shortest_decimal(offset);
    const int places = -std::min({times.exponent, plus.exponent, 0});
    const std::optional<std::int64_t> whole_factor = in_places(times, places);
    const std::optional<std::int64_t> whole_offset = in_places(plus, places);
    if (places > most_places || !whole_factor || !whole_offset) return std::nullopt;
    return DecimalScale{*whole_factor, *whole_offset, static_cast<std::size_t>(places)};
}

void DecimalScale::append(std::string& text, bool negative, std::uint64_t size) const {
    const __int128_t value = __int128_t{size} * (negative ? -factor : factor) + offset;
    std::array<char, 48> chars{};
    std::string_view digits{
        chars.data(), fmt::format_to(chars.data(), FMT_COMPILE("{}"), value < 0 ? -value : value)};
    std::size_t decimals = value == 0 ? 0 : places;
    for (; decimals > 0 && digits.ends_with('0'); --decimals) digits.remove_suffix(1);
    const std::size_t whole = digits.size() - std::min(decimals, digits.size());
    if (value < 0) text += '-';
    text += whole > 0 ? digits.substr(0, whole) : "0";
    if (decimals > 0)
        (text += '.').append(decimals - (digits.size() - whole), '0') += digits.substr(whole);
}

}  // namespace liftbench::dbc
