#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

using Kind = dbc::Signal::Kind;

/// Whether `word` is a number with a unit of time, such as `30s`.
bool is_time(std::string_view word) {
    const std::size_t last_digit = word.find_last_of("0123456789");
    return last_digit != std::string_view::npos && is_unit(word.substr(last_digit + 1), "s");
}

/// The words of a value. A unit stays with its number, a decimal comma within it, and the parts of
/// a time such as `1min 30s` together.
std::vector<std::string> value_words(std::string_view text) {
    const auto digit_at = [&](std::size_t i) {
        return i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
    };
    std::vector<std::string> words{""};
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool decimal = text[i] == ',' && digit_at(i - 1) && digit_at(i + 1);
        if (text[i] == '=' || text[i] == ':') {
            words.insert(words.end(), {"=", ""});
        } else if (text[i] == ' ' || text[i] == '\t' || (text[i] == ',' && !decimal)) {
            words.emplace_back();
        } else {
            words.back() += text[i];
        }
    }
    std::vector<std::string> joined;
    for (const std::string& word : words) {
        if (word.empty()) continue;
        if (!joined.empty() && is_unit(word)) {
            joined.back() += word;
        } else if (!joined.empty() && is_time(joined.back()) && is_time(word)) {
            joined.back() += " " + word;
        } else {
            joined.push_back(word);
        }
    }
    return joined;
}

/// A number that names its unit, converted to `unit`.
double parse_in_named_unit(std::string_view text, std::string_view unit, const Location& where) {
    if (unit != "mm" && unit != "ms") return parse_quantity(text, unit, where);
    // Rounding undoes the error of going through the base unit.
    return std::round(parse_quantity(text, unit.substr(1), where) * 1e9) / 1e6;
}

}  // namespace

std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::string_view pattern, const Location& where,
                                              std::string_view noun) {
    std::vector<const MessageInfo*> found;
    for (const MessageInfo& message : among) {
        if (matches(pattern, message.short_name()) ||
            (message.is_wire() && matches(pattern, message.name)))
            found.push_back(&message);
    }
    if (!found.empty()) return found;
    std::vector<std::string> names;
    for (const MessageInfo& message : among) names.emplace_back(message.short_name());
    if (noun.empty()) noun = !among.empty() && among.front().is_wire() ? "wire" : "message";
    throw InputError{where,
                     fmt::format("{} has no {} {}; {}{}", set.wording().owner, noun, quote(pattern),
                                 set.wording().hint(pattern), suggest(pattern, names))};
}

const dbc::Signal& find_field(const MessageInfo& message, std::string_view name,
                              const Location& where) {
    std::vector<std::string> names;
    for (const dbc::Signal& field : message.signals) {
        if (lower(field.name) == lower(name)) return field;
        names.push_back(field.name);
    }
    throw InputError{where, fmt::format("{} has no field {}; {}", message.family, quote(name),
                                        suggest(name, names))};
}

double parse_in_unit(std::string_view text, std::string_view unit, const Location& where) {
    const std::string_view number = trim(text);
    if (number.find_first_not_of("+-0123456789.,eE") == std::string_view::npos) {
        // The unit decides whether a point might separate thousands.
        if (is_unit(unit) && !number.empty())
            return parse_in_named_unit(fmt::format("{}{}", number, unit), unit, where);
        return parse_quantity(number, "", where);
    }
    return parse_in_named_unit(number, unit, where);
}

bool parse_flag(std::string_view text, const Location& where) {
    const std::string word = lower(trim(text));
    if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
    if (word == "false" || word == "off" || word == "no" || word == "0") return false;
    throw InputError{where, fmt::format("{} is neither true nor false", quote(text))};
}

std::int64_t parse_field(const dbc::Signal& field, std::string_view text, const Location& where) {
    if (field.kind == Kind::flag) return parse_flag(text, where) ? 1 : 0;
    if (field.kind == Kind::choice) {
        std::vector<std::string> names;
        for (const auto& [raw, name] : *field.labels) {
            if (lower(trim(text)) == lower(name) || text == std::to_string(raw)) return raw;
            names.push_back(name);
        }
        throw InputError{
            where, fmt::format("unknown {} {}; {}", field.name, quote(text), suggest(text, names))};
    }
    const double exact = dbc::to_raw(field, parse_in_unit(text, field.unit, where));
    const double raw = field.unit.empty() ? exact : std::round(exact);
    if (raw == std::round(raw) && raw >= static_cast<double>(field.least) &&
        raw <= static_cast<double>(field.most))
        return static_cast<std::int64_t>(raw);
    if (field.kind == Kind::ordinal) {
        throw InputError{
            where,
            fmt::format(
                "there is no {0} {1}; {0}s count from 1, which is the lowest, so give 1 to {2}",
                field.counts, quote(text), field.most)};
    }
    throw InputError{
        where, fmt::format("{} is out of range; give {} to {}", quote(text),
                           format_field(field, field.least), format_field(field, field.most))};
}

Frame parse_value(const MessageInfo& message, std::string_view text, const Location& where) {
    const std::vector<std::string> words = value_words(plain_spaces(text));
    Frame frame = message.initial;
    std::vector<bool> given(message.signals.size());
    for (std::size_t i = 0, place = 0; i < words.size(); ++i, ++place) {
        if (i + 2 < words.size() && words[i + 1] == "=") {
            place = static_cast<std::size_t>(&find_field(message, words[i], where) -
                                             message.signals.data());
            i += 2;
        }
        if (place >= given.size() || given[place]) {
            throw InputError{
                where, fmt::format("{} is too much for {}, whose value reads like {}", quote(text),
                                   message.family, quote(format_value(&message, message.initial)))};
        }
        given[place] = true;
        const dbc::Signal& field = message.signals[place];
        dbc::set_raw_value(field, frame.data, parse_field(field, words[i], where));
    }
    return frame;
}

std::string format_field(const dbc::Signal& field, std::int64_t raw) {
    if (field.kind == Kind::flag && raw <= 1) return raw == 0 ? "false" : "true";
    if (field.kind == Kind::choice && field.labels->contains(raw)) return field.labels->at(raw);
    return fmt::format("{}{}{}", dbc::to_physical(field, raw), field.unit.empty() ? "" : " ",
                       field.unit);
}

std::string format_value(const MessageInfo* message, const Frame& frame) {
    if (message == nullptr || frame.length != message->length)
        return fmt::format("[{:02X}]", fmt::join(std::span{frame.data}.first(frame.length), " "));
    std::vector<std::string> parts;
    for (const dbc::Signal& field : message->signals) {
        const std::string value = format_field(field, dbc::raw_value(field, frame.data));
        parts.push_back(message->signals.size() == 1 ? value
                                                     : fmt::format("{}={}", field.name, value));
    }
    return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace liftbench
