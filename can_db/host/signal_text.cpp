#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench {
namespace {

double raw_per_unit(const Field& field) {
    double scale = 1;
    for (int i = 0; i < field.decimals; ++i) scale *= 10;
    return scale;
}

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

/// The end of a message about a name that does not exist, such as `CarCall_-1_Front`.
std::string why_unknown(std::string_view name, const std::vector<std::string>& names) {
    const bool below_lowest = matches("*_-[0-9]*_*", name) || matches("*_0_*", name);
    return (below_lowest ? "floors count from 1, which is the lowest; " : "") +
           suggest(name, names);
}

}  // namespace

std::string signal_name(FrameId id) {
    return name_of(is_wire(id) ? network_id(type_of(id), instance_of(id)) : id);
}

std::vector<const MessageInfo*> find_messages(std::span<const MessageInfo> among,
                                              std::string_view pattern, const Location& where,
                                              std::string_view noun) {
    std::vector<const MessageInfo*> found;
    std::vector<std::string> names;
    for (const MessageInfo& message : among) {
        names.push_back(signal_name(message.id));
        if (matches(pattern, names.back()) || matches(pattern, name_of(message.id)))
            found.push_back(&message);
    }
    if (!found.empty()) return found;
    if (noun.empty()) noun = !among.empty() && is_wire(among.front().id) ? "wire" : "message";
    throw InputError{where, fmt::format("this building has no {} {}; {}", noun, quote(pattern),
                                        why_unknown(pattern, names))};
}

std::vector<ControllerId> find_controllers(std::span<const ControllerId> among,
                                           std::string_view pattern, const Location& where) {
    std::vector<ControllerId> found;
    std::vector<std::string> names;
    for (const ControllerId controller : among) {
        names.push_back(name_of(controller));
        if (matches(pattern, names.back()) || matches(pattern, controller.type().name))
            found.push_back(controller);
    }
    if (!found.empty()) return found;
    throw InputError{where, fmt::format("no controller of this building matches {}; {}",
                                        quote(pattern), why_unknown(pattern, names))};
}

const Field& find_field(const MessageType& type, std::string_view name, const Location& where) {
    std::vector<std::string> names;
    for (const Field& field : type.fields) {
        if (field.name == lower(name)) return field;
        names.emplace_back(field.name);
    }
    throw InputError{
        where, fmt::format("{} has no field {}; {}", type.name, quote(name), suggest(name, names))};
}

double physical(const Field& field, std::int64_t raw) {
    return static_cast<double>(raw) / raw_per_unit(field);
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

std::int64_t parse_field(const Field& field, std::string_view text, int floors,
                         const Location& where) {
    if (field.kind == Field::Kind::flag) return parse_flag(text, where) ? 1 : 0;
    if (field.kind == Field::Kind::choice) {
        for (std::size_t i = 0; i < field.choices.size(); ++i) {
            if (lower(trim(text)) == lower(field.choices[i]) || text == std::to_string(i))
                return static_cast<std::int64_t>(i);
        }
        throw InputError{where,
                         fmt::format("unknown {} {}; {}", field.name, quote(text),
                                     suggest(text, {field.choices.begin(), field.choices.end()}))};
    }
    const double exact = parse_in_unit(text, field.unit, where) * raw_per_unit(field);
    const double raw = field.unit.empty() ? exact : std::round(exact);
    if (raw != std::round(raw) || raw < static_cast<double>(field.minimum()) ||
        raw > static_cast<double>(field.maximum(floors))) {
        if (field.kind == Field::Kind::floor) {
            throw InputError{where, fmt::format("there is no floor {}; floors count from 1, which "
                                                "is the lowest, so give 1 to {}",
                                                quote(text), floors)};
        }
        throw InputError{where, fmt::format("{} is out of range; give {} to {}", quote(text),
                                            format_field(field, field.minimum()),
                                            format_field(field, field.maximum(floors)))};
    }
    return static_cast<std::int64_t>(raw);
}

Frame parse_value(FrameId id, std::string_view text, int floors, const Location& where) {
    const MessageType& type = *find_type(id);
    const std::vector<std::string> words = value_words(plain_spaces(text));
    Frame frame = initial_frame(id);
    std::vector<bool> given(type.fields.size());
    for (std::size_t i = 0, place = 0; i < words.size(); ++i, ++place) {
        if (i + 2 < words.size() && words[i + 1] == "=") {
            place =
                static_cast<std::size_t>(&find_field(type, words[i], where) - type.fields.data());
            i += 2;
        }
        if (place >= given.size() || given[place]) {
            throw InputError{
                where, fmt::format("{} is too much for {}, whose value reads like {}", quote(text),
                                   type.name, quote(format_value(initial_frame(id))))};
        }
        given[place] = true;
        const Field& field = type.fields[place];
        field.write(frame.data, parse_field(field, words[i], floors, where));
    }
    return frame;
}

std::string format_field(const Field& field, std::int64_t raw) {
    if (field.kind == Field::Kind::flag && raw <= 1) return raw == 0 ? "false" : "true";
    if (field.kind == Field::Kind::choice && std::cmp_less(raw, field.choices.size()))
        return std::string{field.choices[static_cast<std::size_t>(raw)]};
    return fmt::format("{}{}{}", physical(field, raw), field.unit.empty() ? "" : " ", field.unit);
}

std::string format_value(const Frame& frame) {
    const MessageType* type = find_type(frame.id);
    if (type == nullptr || frame.length != type->length()) {
        return fmt::format("[{:02X}]", fmt::join(std::span{frame.data}.first(frame.length), " "));
    }
    std::vector<std::string> parts;
    for (const Field& field : type->fields) {
        const std::string value = format_field(field, field.read(frame.data));
        parts.push_back(type->fields.size() == 1 ? value : fmt::format("{}={}", field.name, value));
    }
    return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace liftbench
