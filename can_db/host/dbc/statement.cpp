#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/statement.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::dbc {

std::optional<double> to_double(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc{} || rest != word.data() + word.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

std::optional<std::uint64_t> to_whole(std::string_view word) {
    const bool hex = word.starts_with("0x") || word.starts_with("0X");
    const bool negative = word.starts_with('-');
    const std::string_view digits = word.substr(hex ? 2 : negative ? 1 : 0);
    std::uint64_t value = 0;
    const auto [rest, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, hex ? 16 : 10);
    if (error == std::errc{} && rest == digits.data() + digits.size())
        return negative ? 0 - value : value;
    const std::optional<double> real = to_double(word);
    if (!real || *real != std::trunc(*real) || std::abs(*real) >= 0x1p63) return std::nullopt;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(*real));
}

bool Statement::at_number() const {
    return at(Token::Kind::word) && to_whole(tokens[next_].text).has_value();
}

bool Statement::skip(std::string_view text) {
    if (done() || at(Token::Kind::string) || lower(tokens[next_].text) != lower(text)) return false;
    ++next_;
    return true;
}

void Statement::skip_past(char mark) {
    while (!done() && !tokens[next_].is_mark(mark)) ++next_;
    take_mark(mark);
}

void Statement::take_mark(char mark) {
    if (!skip({&mark, 1})) expected(quote({&mark, 1}));
}

std::string_view Statement::take_word(std::string_view what) {
    if (!at(Token::Kind::word)) expected(what);
    return tokens[next_++].text;
}

std::string Statement::take_string(std::string_view what) {
    if (!at(Token::Kind::string)) expected(what);
    std::string text;
    for (const char c : tokens[next_++].text) {
        if (c == '"' && text.ends_with('\\')) text.pop_back();
        text += c;
    }
    return text;
}

double Statement::take_number(std::string_view what) {
    if (at(Token::Kind::word)) {
        if (const std::optional<double> value = to_double(tokens[next_].text)) {
            ++next_;
            return *value;
        }
    }
    expected(what);
}

std::uint64_t Statement::take_whole(std::string_view what) {
    if (!at_number()) expected(what);
    return to_whole(tokens[next_++].text).value_or(0);
}

void Statement::expected(std::string_view what) const {
    throw Malformed{done() ? fmt::format("it ends before {}", what)
                           : fmt::format("expected {}, not {}", what, quote(tokens[next_].text))};
}

}  // namespace liftbench::dbc
