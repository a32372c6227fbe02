#include "message_code.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {
namespace {

using SignalType = dbc::Signal::Type;

/// The most bits for which the encoder has start values.
constexpr std::size_t raw_bits_limit = 64 * dbc::Raw{}.size();

bool is_wide(const dbc::Signal& signal) { return signal.bits > 64; }
bool is_scaled(const dbc::Signal& signal) { return signal.factor != 1 || signal.offset != 0; }

std::string c_type(const dbc::Signal& signal) {
    if (is_wide(signal)) return "uint8_t";
    if (signal.type == SignalType::floating) return signal.bits == 32 ? "float" : "double";
    return fmt::format("{}int{}_t", signal.type == SignalType::signed_integer ? "" : "u",
                       std::bit_ceil(std::max<std::size_t>(signal.bits, 8)));
}

/// The signal's multiplexers, the innermost first.
std::vector<const dbc::Signal*> multiplexers_of(const dbc::Message& message,
                                                const dbc::Signal& signal) {
    std::vector<const dbc::Signal*> found;
    for (auto outer = signal.multiplexer; outer; outer = found.back()->multiplexer)
        found.push_back(&message.signals[*outer]);
    return found;
}

bool fits_message(const dbc::Message& message, const dbc::Signal& signal) {
    const auto fits = [&](const dbc::Signal* each) {
        return each->bytes_needed() <= message.length;
    };
    return fits(&signal) && std::ranges::all_of(multiplexers_of(message, signal), fits);
}

/// The signal's bits in the message, where bit 0 is the lowest of the first byte.
std::vector<std::size_t> bits_in_message(const dbc::Signal& signal) {
    std::vector<std::size_t> places(signal.bits);
    for (std::size_t i = 0; i < signal.bits; ++i)
        places[i] = (signal.first_bit + i) ^ (signal.big_endian ? 7U : 0U);
    return places;
}

/// The arguments that tell the generated helpers where a signal lies.
std::string position_of(const dbc::Signal& signal, const std::string& prefix) {
    return fmt::format("{}, {}, {}_{}_ENDIAN", signal.first_bit ^ (signal.big_endian ? 7U : 0U),
                       signal.bits, upper_case(prefix), signal.big_endian ? "BIG" : "LITTLE");
}

std::string unsigned_literal(std::uint64_t value) {
    return value <= INT32_MAX ? std::to_string(value) : fmt::format("UINT64_C({})", value);
}

std::string signed_literal(std::int64_t value) {
    if (value == INT64_MIN) return "INT64_MIN";
    if (value > INT32_MAX || value < -INT32_MAX)
        return fmt::format(fmt::runtime(value < 0 ? "(-INT64_C({}))" : "INT64_C({})"),
                           std::abs(value));
    return value < 0 ? fmt::format("({})", value) : std::to_string(value);
}

/// A raw value of a signal of up to 64 bits, as an expression of its field's type.
std::string literal_of(const dbc::Signal& signal, std::uint64_t bits, const std::string& prefix) {
    if (signal.type == SignalType::unsigned_integer) return unsigned_literal(bits);
    if (signal.type == SignalType::signed_integer) {
        const std::size_t spare = 64 - signal.bits;
        return signed_literal(static_cast<std::int64_t>(bits << spare) >> spare);
    }
    const double value = signal.bits == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                           : std::bit_cast<double>(bits);
    if (!std::isfinite(value))
        return fmt::format("{}_bits_to_{}({})", prefix, c_type(signal), unsigned_literal(bits));
    return fmt::format("({}{})", c_double(value), signal.bits == 32 ? "F" : "");
}

std::string sentence_of(const std::string& text) {
    const std::string_view words = trim(text);
    if (words.empty()) return "";
    return fmt::format(" {}{}", words, words.ends_with('.') ? "" : ".");
}

std::string describe_signal(const dbc::Message& message, const dbc::Signal& signal) {
    std::string text = signal.name;
    if (is_scaled(signal)) {
        text += ": raw";
        if (signal.factor != 1) text += fmt::format(" * {}", signal.factor);
        if (signal.offset != 0)
            text += fmt::format(" {} {}", signal.offset < 0 ? '-' : '+', std::abs(signal.offset));
    }
    if (signal.limits) text += fmt::format(", {} to {}", signal.limits->least, signal.limits->most);
    if (!signal.unit.empty()) text += (signal.limits ? " " : ", in ") + signal.unit;
    text += '.';
    if (signal.multiplexer) {
        std::vector<std::string> cases;
        cases.reserve(signal.cases.size());
        for (const auto& [first, last] : signal.cases)
            cases.push_back(first == last ? std::to_string(first)
                                          : fmt::format("{} to {}", first, last));
        text += fmt::format(" Only where {} is {}.", message.signals[*signal.multiplexer].name,
                            fmt::join(cases, ", "));
    }
    if (is_wide(signal)) text += fmt::format(" {} bits, the lowest byte first.", signal.bits);
    return text + sentence_of(signal.comment);
}

std::string plus(double offset) {
    if (offset == 0) return "";
    return fmt::format(" {} {}", offset < 0 ? '-' : '+', c_double(std::abs(offset)));
}

std::int64_t microseconds_of(Duration time) { return time == never ? 0 : time / 1us; }

}  // namespace

MessageCode::MessageCode(const MessageInfo& message, const std::string& prefix, CNames& names)
    : message_{message},
      prefix_{prefix},
      name_{names.claim(prefix + "_" + snake_case(message.name),
                        {"", "_id", "_length", "_flags", "_period_us", "_start_delay_us", "_pages",
                         "_index", "_init", "_select_page", "_pack", "_unpack"})} {
    CNames members;
    for (const dbc::Signal& signal : message.signals) {
        if (fits_message(message, signal))
            fields_.push_back({signal, members.claim(snake_case(signal.name))});
    }
    if (message.fits_a_frame() && message.is_multiplexed()) pages_ = dbc::pages_of(message, {});
}

std::string MessageCode::text(CNames& names) const {
    std::string text = constants() + structure();
    for (const Field& field : fields_) text += labels(field, names);
    for (const Field& field : fields_) text += scaling(field, names);
    return text + page_function() + init_function() + pack_function() + unpack_function();
}

std::string MessageCode::constants() const {
    std::string about = message_.name;
    if (!message_.senders.empty())
        about += fmt::format(", from {}", fmt::join(message_.senders, " or "));
    about += "." + sentence_of(message_.comment);
    if (!message_.fits_a_frame()) about += " No single frame holds it, so it is in no list below.";
    const unsigned flags = message_.fd ? 4U | (message_.switches_bitrate ? 1U : 0U) : 0U;
    return fmt::format(
        "\n{1}\n"
        "#define {0}_ID 0x{2:X}U\n"
        "#define {0}_LENGTH {3}\n"
        "#define {0}_FLAGS {4}\n"
        "#define {0}_PAGES {5}\n"
        "#define {0}_PERIOD_US {6}\n"
        "#define {0}_START_DELAY_US {7}\n",
        upper_case(name_), c_comment(about), message_.id.raw(), message_.length, flags,
        std::max<std::size_t>(pages_.size(), 1), signed_literal(microseconds_of(message_.period)),
        signed_literal(microseconds_of(message_.sending.start_delay)));
}

std::string MessageCode::structure() const {
    std::string text = fmt::format("\nstruct {} {{\n", name_);
    for (const Field& field : fields_) {
        const std::size_t bytes = (field.signal.bits + 7) / 8;
        text += c_comment(describe_signal(message_, field.signal), "    ");
        text += fmt::format("    {} {}{};\n", c_type(field.signal), field.name,
                            is_wide(field.signal) ? fmt::format("[{}]", bytes) : "");
    }
    for (const dbc::Signal& signal : message_.signals) {
        if (!fits_message(message_, signal))
            text += c_comment(signal.name + " is left out: it does not fit the message.", "    ");
    }
    if (fields_.empty()) text += "    char unused; /* C has no empty structure */\n";
    return text + "};\n";
}

std::string MessageCode::labels(const Field& field, CNames& names) const {
    if (!field.signal.labels || is_wide(field.signal)) return "";
    std::string text;
    for (const auto& [key, label] : *field.signal.labels) {
        const std::optional<dbc::Raw> raw = dbc::raw_of_label(field.signal, key);
        if (!raw) continue;
        const std::string words = snake_case(label);
        const std::string name =
            names.claim(fmt::format("{}_{}_{}", name_, snake_case(field.name), words));
        const std::string line = fmt::format("#define {} {}", upper_case(name),
                                             literal_of(field.signal, raw->front(), prefix_));
        text += (lower(label) == words ? "" : c_comment(label)) + line + "\n";
    }
    return text.empty() ? text : "\n" + text;
}

std::string MessageCode::scaling(const Field& field, CNames& names) const {
    const dbc::Signal& signal = field.signal;
    if (!is_scaled(signal) || is_wide(signal)) return "";
    // A factor such as 0.1 has no exact double, and its inverse has.
    const double inverse = signal.factor == 0 ? 0 : std::round(1 / signal.factor);
    const bool divides = inverse > 1 && 1 / inverse == signal.factor;
    const std::string step = c_double(divides ? inverse : signal.factor);
    const std::string shifted =
        signal.offset == 0 ? "value" : fmt::format("(value{})", plus(-signal.offset));
    std::string raw = fmt::format("{} {} {}", shifted, divides ? '*' : '/', step);
    if (signal.factor == 0) raw = "value * 0.0";
    if (signal.type != SignalType::floating) {
        raw = fmt::format("{}_nearest_{}signed({}, {})", prefix_,
                          signal.type == SignalType::signed_integer ? "" : "un", raw, signal.bits);
    } else {
        raw = "(" + raw + ")";
    }
    return fmt::format(
        "\nstatic inline double {0}_to_physical({1} raw) {{\n"
        "    return (double)raw {2} {3}{4};\n"
        "}}\n"
        "\nstatic inline {1} {0}_from_physical(double value) {{\n"
        "    return ({1}){5};\n"
        "}}\n",
        names.claim(name_ + "_" + snake_case(field.name), {"_to_physical", "_from_physical"}),
        c_type(signal), divides ? '/' : '*', step, plus(signal.offset), raw);
}

std::string MessageCode::assign(const Field& field, const dbc::Raw& raw,
                                std::string_view indent) const {
    if (!is_wide(field.signal))
        return fmt::format("{}message->{} = {};\n", indent, field.name,
                           literal_of(field.signal, raw[0], prefix_));
    std::string text;
    for (std::size_t byte = 0; 8 * byte < field.signal.bits; ++byte) {
        text += fmt::format("{}message->{}[{}] = 0x{:02X};\n", indent, field.name, byte,
                            raw.at(byte / 8) >> 8 * (byte % 8) & 0xFFU);
    }
    return text;
}

std::string MessageCode::page_function() const {
    if (pages_.empty()) return "";
    std::string cases;
    for (std::size_t page = 0; page < pages_.size(); ++page) {
        const dbc::Bytes data = std::span{pages_[page]}.first(message_.length);
        cases += fmt::format("    case {}:\n", page);
        for (const Field& field : fields_) {
            if (field.signal.selects &&
                presence(message_, field.signal, data) == dbc::Presence::present)
                cases += assign(field, dbc::read_raw(field.signal, data), "        ");
        }
        cases += "        break;\n";
    }
    return fmt::format(
        "\nstatic inline void {0}_select_page(struct {0}* message, int page) {{\n"
        "    switch (page) {{\n{1}"
        "    default: (void)message; break;\n"
        "    }}\n"
        "}}\n",
        name_, cases);
}

std::string MessageCode::init_function() const {
    std::string body;
    for (const Field& field : fields_) {
        if (field.signal.bits > raw_bits_limit) continue;
        const dbc::Raw start = dbc::start_value(field.signal);
        if (start != dbc::Raw{}) body += assign(field, start, "    ");
    }
    if (!pages_.empty()) body += fmt::format("    {}_select_page(message, 0);\n", name_);
    return fmt::format(
        "\nstatic inline void {0}_init(struct {0}* message) {{\n"
        "    memset(message, 0, sizeof *message);\n{1}"
        "}}\n",
        name_, body);
}

std::vector<const MessageCode::Field*> MessageCode::outermost_first() const {
    std::vector<const Field*> fields;
    fields.reserve(fields_.size());
    for (const Field& field : fields_) fields.push_back(&field);
    std::ranges::stable_sort(fields, {}, [&](const Field* field) {
        return multiplexers_of(message_, field->signal).size();
    });
    return fields;
}

/// An expression for the signal's bits in `data`, or the lowest 64 of them.
std::string MessageCode::read(const dbc::Signal& signal) const {
    return fmt::format("{}_bits_get(data, {})", prefix_, position_of(signal, prefix_));
}

/// The condition on `data` for the signal to be there. Empty if it always is.
std::string MessageCode::selection(const dbc::Signal& signal) const {
    std::vector<std::string> conditions;
    const dbc::Signal* inner = &signal;
    for (const dbc::Signal* outer : multiplexers_of(message_, signal)) {
        std::vector<std::string> cases;
        cases.reserve(inner->cases.size());
        for (const auto& [first, last] : inner->cases) {
            cases.push_back(first == last
                                ? fmt::format("{} == {}", read(*outer), unsigned_literal(first))
                                : fmt::format("{}_bits_within({}, {}, {})", prefix_, read(*outer),
                                              unsigned_literal(first), unsigned_literal(last)));
        }
        const std::string any = fmt::format("{}", fmt::join(cases, " ||\n         "));
        conditions.insert(conditions.begin(), cases.size() > 1 ? "(" + any + ")" : any);
        inner = outer;
    }
    return fmt::format("{}", fmt::join(conditions, " &&\n        "));
}

/// A statement for each field. Neighbours that have the same condition share an `if`.
template <typename Statement>
std::string MessageCode::each_if_selected(const std::vector<const Field*>& fields,
                                          const Statement& statement) const {
    std::string text;
    std::string open;
    for (const Field* field : fields) {
        const std::string condition = selection(field->signal);
        if (condition != open && !open.empty()) text += "    }\n";
        if (condition != open && !condition.empty()) text += "    if (" + condition + ") {\n";
        open = condition;
        text += fmt::format("{}{};\n", open.empty() ? "    " : "        ", statement(*field));
    }
    return open.empty() ? text : text + "    }\n";
}

std::string MessageCode::pack_function() const {
    const auto write = [&](const Field& field) {
        const dbc::Signal& signal = field.signal;
        std::string value = "message->" + field.name;
        if (signal.type == SignalType::floating) {
            value = fmt::format("{}_bits_of_{}({})", prefix_, c_type(signal), value);
        } else if (signal.type == SignalType::signed_integer && !is_wide(signal)) {
            value.insert(0, "(uint64_t)");
        }
        return fmt::format("{}_bits_put{}(data, {}, {})", prefix_, is_wide(signal) ? "_wide" : "",
                           position_of(signal, prefix_), value);
    };
    std::vector<const Field*> selectors;
    std::vector<const Field*> others;
    std::set<std::size_t> selecting_bits;
    for (const Field* field : outermost_first()) {
        (field->signal.selects ? selectors : others).push_back(field);
        if (!field->signal.selects) continue;
        for (const std::size_t bit : bits_in_message(field->signal)) selecting_bits.insert(bit);
    }
    const bool overlap = std::ranges::any_of(others, [&](const Field* field) {
        return std::ranges::any_of(bits_in_message(field->signal),
                                   [&](std::size_t bit) { return selecting_bits.contains(bit); });
    });
    // As in the bench's encoder, a multiplexer outranks a signal that overlaps it.
    std::string body = each_if_selected(selectors, write) + each_if_selected(others, write);
    if (overlap) body += each_if_selected(selectors, write);
    return fmt::format(
        "\nstatic inline size_t {0}_pack(const struct {0}* message, uint8_t* data) {{\n"
        "    {2}\n{3}"
        "    return {1}_LENGTH;\n"
        "}}\n",
        name_, upper_case(name_),
        message_.length == 0 ? "(void)data;"
                             : fmt::format("memset(data, 0, {}_LENGTH);", upper_case(name_)),
        body.empty() ? "    (void)message;\n" : body);
}

std::string MessageCode::unpack_function() const {
    const auto take = [&](const Field& field) {
        const dbc::Signal& signal = field.signal;
        if (is_wide(signal))
            return fmt::format("{}_bits_get_wide(data, {}, message->{})", prefix_,
                               position_of(signal, prefix_), field.name);
        std::string value = fmt::format("({}){}", c_type(signal), read(signal));
        if (signal.type == SignalType::floating)
            value = fmt::format("{}_bits_to_{}({})", prefix_, c_type(signal), read(signal));
        if (signal.type == SignalType::signed_integer)
            value = fmt::format("({}){}_bits_get_signed(data, {})", c_type(signal), prefix_,
                                position_of(signal, prefix_));
        return fmt::format("message->{} = {}", field.name, value);
    };
    const std::string body = each_if_selected(outermost_first(), take);
    return fmt::format(
        "\nstatic inline bool {0}_unpack(struct {0}* message, const uint8_t* data, size_t length) "
        "{{\n"
        "    {1}\n{2}"
        "    return true;\n"
        "}}\n",
        name_,
        message_.length == 0
            ? "(void)length;"
            : fmt::format("if (length < {}_LENGTH) return false;", upper_case(name_)),
        body.empty() ? "    (void)message;\n    (void)data;\n" : body);
}

}  // namespace liftbench::cli
