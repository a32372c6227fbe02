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

/// The messages that fit. One of exactly that name is the only one, whatever its characters. Where
/// a map joins a plant's messages and a DBC's, the plant's go first.
std::vector<const MessageInfo*> fitting(const MessageSet& set, std::span<const MessageInfo> among,
                                        std::optional<BusIndex> bus, std::string_view pattern,
                                        const Location& where, std::string_view noun) {
    std::vector<const MessageInfo*> exact;
    std::vector<const MessageInfo*> found;
    const auto on_bus = [&](const MessageInfo& message) {
        return bus.value_or(message.bus) == message.bus;
    };
    for (const MessageInfo& message : among) {
        if (on_bus(message) && message.from_dbc && message.name == pattern)
            exact.push_back(&message);
    }
    if (!exact.empty() && !set.has_map()) return exact;
    for (const MessageInfo& message : among) {
        if (on_bus(message) && (matches(pattern, message.short_name()) ||
                                (message.is_wire() && matches(pattern, message.name))))
            found.push_back(&message);
    }
    if (pattern != "*" && !std::ranges::all_of(found, &MessageInfo::from_dbc))
        std::erase_if(found, [](const MessageInfo* message) { return message->from_dbc; });
    if (!found.empty()) return found;
    std::vector<std::string> names;
    for (const MessageInfo& message : among) {
        if (on_bus(message)) names.emplace_back(message.short_name());
    }
    const std::string owner = bus && set.buses().size() > 1 ? "bus " + set.buses()[*bus]
                                                            : std::string{set.wording().owner};
    if (names.empty())
        throw InputError{where,
                         fmt::format("there is no {0} {1}, as this bench has no {0}s by name", noun,
                                     quote(pattern))};
    throw InputError{where, fmt::format("{} has no {} {}; {}{}", owner, noun, quote(pattern),
                                        set.wording().hint(pattern), suggest(pattern, names))};
}

std::size_t place_of_field(const MessageInfo& message, const dbc::Signal& field) {
    return static_cast<std::size_t>(&field - message.signals.data());
}

/// The signal that a value without a name is for.
const std::string& only_signal(const MessageInfo& message, std::string_view text,
                               const Location& where) {
    std::vector<const dbc::Signal*> free;
    for (const dbc::Signal& signal : message.signals) {
        if (!message.protection.owns(place_of_field(message, signal))) free.push_back(&signal);
    }
    if (free.size() == 1) return free.front()->name;
    if (free.empty()) throw InputError{where, message.name + " has no signal to take a value"};
    throw InputError{where, fmt::format("{} needs the name of a signal and \"=\", such as {}=0",
                                        quote(text), written_name(free.front()->name))};
}

std::vector<dbc::Assignment> named_assignments(const MessageInfo& message, std::string_view text,
                                               const Location& where) {
    std::vector<dbc::Assignment> all;
    for (const auto& [name, value] : dbc::split_assignments(plain_spaces(text), where))
        add_assignment(all, message, name.empty() ? only_signal(message, value, where) : name,
                       value, where);
    return all;
}

}  // namespace

std::optional<BusIndex> take_bus(const MessageSet& set, std::string_view& text) {
    const std::size_t point = text.find('.');
    if (point == std::string_view::npos) return std::nullopt;
    const std::string name = lower(text.substr(0, point));
    for (std::size_t bus = 0; bus < set.buses().size(); ++bus) {
        if (lower(set.buses()[bus]) != name) continue;
        text.remove_prefix(point + 1);
        return static_cast<BusIndex>(bus);
    }
    if (name == MessageSet::lone_bus) text.remove_prefix(point + 1);
    return std::nullopt;
}

std::string_view take_name(std::string_view& text, std::string_view ends) {
    const bool quoted = text.starts_with('"') || text.starts_with('\'');
    const std::size_t close = quoted ? text.find(text.front(), 1) : std::string_view::npos;
    const std::string_view name = close == std::string_view::npos
                                      ? text.substr(0, text.find_first_of(ends))
                                      : text.substr(1, close - 1);
    text.remove_prefix(close == std::string_view::npos ? name.size() : close + 1);
    return name;
}

std::string written_name(std::string_view name) {
    const bool plain = name.find_first_of(" .,=<>!&|()'\"") == std::string_view::npos;
    const char mark = name.find('"') == std::string_view::npos ? '"' : '\'';
    return plain ? std::string{name} : fmt::format("{0}{1}{0}", mark, name);
}

std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::string_view pattern, const Location& where,
                                              std::string_view noun) {
    if (noun.empty()) noun = !among.empty() && among.front().is_wire() ? "wire" : "message";
    return fitting(set, among, std::nullopt, pattern, where, noun);
}

std::vector<const MessageInfo*> find_messages(const MessageSet& set, std::optional<BusIndex> bus,
                                              std::string_view pattern, const Location& where) {
    return find_messages(set, set.network(), bus, pattern, where);
}

std::vector<const MessageInfo*> find_messages(const MessageSet& set,
                                              std::span<const MessageInfo> among,
                                              std::optional<BusIndex> bus, std::string_view pattern,
                                              const Location& where) {
    return fitting(set, among, bus, pattern, where, "message");
}

const MessageInfo& owner_of_signal(const MessageSet& set, const MessageInfo& message,
                                   std::string_view signal) {
    const auto has_it = [&](const MessageInfo& each) {
        return std::ranges::any_of(
            each.signals, [&](const dbc::Signal& field) { return matches(signal, field.name); });
    };
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): messages live in their set
    if (!set.has_map() || message.is_wire() || has_it(message)) return message;
    const auto found = std::ranges::find_if(set.network(), [&](const MessageInfo& each) {
        return lower(each.name) == lower(message.name) && has_it(each);
    });
    return found == set.network().end() ? message : *found;
}

const dbc::Signal& find_field(const MessageInfo& message, std::string_view name,
                              const Location& where) {
    const auto& signals = message.signals;
    auto found = std::ranges::find(signals, name, &dbc::Signal::name);
    if (found == signals.end()) {
        found = std::ranges::find(signals, lower(name),
                                  [](const dbc::Signal& field) { return lower(field.name); });
    }
    if (found == signals.end()) {
        std::vector<std::string> names(signals.size());
        std::ranges::transform(signals, names.begin(), &dbc::Signal::name);
        throw InputError{where, fmt::format("{} has no {} {}{}", message.family,
                                            message.from_dbc ? "signal" : "field", quote(name),
                                            names.empty() ? "" : "; " + suggest(name, names))};
    }
    if (found->bytes_needed() <= message.length && message.fits_a_frame()) return *found;
    throw InputError{where, message.fits_a_frame()
                                ? fmt::format("{} lies beyond the {} bytes of {}; mend the DBC",
                                              found->name, message.length, message.name)
                                : fmt::format("{} has {} bytes, which no single frame holds",
                                              message.name, message.length)};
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

void add_assignment(std::vector<dbc::Assignment>& all, const MessageInfo& message,
                    std::string_view name, std::string_view value, const Location& where,
                    dbc::Reach reach) {
    const dbc::Signal& named = find_field(message, name, where);
    if (trim(value).empty()) throw InputError{where, named.name + " needs a value"};
    for (const dbc::Signal& field : message.signals) {
        if (field.name != named.name || field.bytes_needed() > message.length) continue;
        const std::size_t place = place_of_field(message, field);
        if (message.from_dbc && std::ranges::count(all, place, &dbc::Assignment::signal) > 0)
            throw InputError{where, field.name + " is given twice; remove one"};
        all.push_back({place, message.from_dbc
                                  ? dbc::parse_raw(field, value, reach, where)
                                  : dbc::raw_of_integer(field, parse_field(field, value, where))});
    }
}

std::vector<dbc::Assignment> parse_assignments(const MessageInfo& message, std::string_view text,
                                               const Location& where) {
    if (message.from_dbc) return named_assignments(message, text, where);
    const std::vector<std::string> words = value_words(plain_spaces(text));
    std::vector<dbc::Assignment> all;
    for (std::size_t i = 0, place = 0; i < words.size(); ++i, ++place) {
        if (i + 2 < words.size() && words[i + 1] == "=") {
            place = place_of_field(message, find_field(message, words[i], where));
            i += 2;
        }
        if (place >= message.signals.size() ||
            std::ranges::count(all, place, &dbc::Assignment::signal) > 0) {
            throw InputError{
                where, fmt::format("{} is too much for {}, whose value reads like {}", quote(text),
                                   message.family, quote(format_value(&message, message.initial)))};
        }
        add_assignment(all, message, message.signals[place].name, words[i], where);
    }
    return all;
}

BusFrame frame_with(const MessageInfo& message, std::span<const dbc::Assignment> values,
                    const Location& where) {
    BusFrame frame = message.initial;
    if (!message.is_multiplexed()) {
        for (const auto& [place, raw] : values) write_raw(message.signals[place], frame.data, raw);
        return frame;
    }
    // A name is on the page if any of the signals of that name is.
    const auto shows = [&](const dbc::Assignment& wanted) {
        return std::ranges::any_of(values, [&](const dbc::Assignment& each) {
            const dbc::Signal& signal = message.signals[each.signal];
            return signal.name == message.signals[wanted.signal].name &&
                   presence(message, signal, frame.bytes()) == dbc::Presence::present;
        });
    };
    std::vector<dbc::Assignment> all;
    std::ranges::copy_if(message.start, std::back_inserter(all), [&](const dbc::Assignment& each) {
        return !message.signals[each.signal].selects;
    });
    all.insert(all.end(), values.begin(), values.end());
    for (const dbc::Page& page : dbc::pages_of(message, all)) {
        frame.data = page;
        if (std::ranges::all_of(values, shows)) return frame;
    }
    throw InputError{where, fmt::format("no one page of {} has all of these signals; send each "
                                        "page in a step of its own",
                                        message.name)};
}

std::string format_assignments(const MessageInfo& message,
                               std::span<const dbc::Assignment> values) {
    std::vector<std::string> parts;
    for (const auto& [place, raw] : values) {
        const dbc::Signal& field = message.signals[place];
        dbc::Page page{};
        write_raw(field, page, raw);
        const std::string part =
            fmt::format("{}={}", written_name(field.name),
                        message.from_dbc ? dbc::format_raw(field, raw)
                                         : format_field(field, dbc::raw_value(field, page)));
        if (std::ranges::count(parts, part) == 0) parts.push_back(part);
    }
    return fmt::format("{}", fmt::join(parts, " "));
}

std::string format_field(const dbc::Signal& field, std::int64_t raw) {
    if (field.kind == Kind::flag && raw <= 1) return raw == 0 ? "false" : "true";
    if (field.kind == Kind::choice && field.labels->contains(raw)) return field.labels->at(raw);
    return fmt::format("{}{}{}", dbc::to_physical(field, raw), field.unit.empty() ? "" : " ",
                       field.unit);
}

std::string format_value(const MessageInfo* message, const BusFrame& frame) {
    if (message == nullptr || frame.length != message->length)
        return fmt::format("[{:02X}]", fmt::join(std::span{frame.data}.first(frame.length), " "));
    if (message->from_dbc) {
        std::string text;
        dbc::append_signals(text, *message, frame.bytes());
        return text;
    }
    std::vector<std::string> parts;
    for (const dbc::Signal& field : message->signals) {
        const std::string value = format_field(field, dbc::raw_value(field, frame.data));
        parts.push_back(message->signals.size() == 1 ? value
                                                     : fmt::format("{}={}", field.name, value));
    }
    return fmt::format("{}", fmt::join(parts, " "));
}

}  // namespace liftbench
