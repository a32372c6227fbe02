#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc/attributes.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::dbc {
namespace {

constexpr double longest_cycle_ms = longest_run / 1ms;
constexpr std::size_t longest_value = 1000;

bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// Each maker has its own words for the send types.
bool names_events(std::string_view send_type) {
    constexpr auto parts = std::to_array<std::string_view>(
        {"spontan", "event", "change", "write", "demand", "trigger", "mixed"});
    return send_type == "ce" ||
           std::ranges::any_of(parts, [&](std::string_view part) { return has(send_type, part); });
}

}  // namespace

Attribute take_attribute(Statement& statement) {
    const std::string text = statement.at(Token::Kind::string)
                                 ? statement.take_string("a value")
                                 : std::string{statement.take_word("a value")};
    if (!statement.done())
        throw Malformed{quote(statement.rest().front().text) + " follows the value"};
    return {std::string{trim(text).substr(0, longest_value)}, statement.line};
}

void AttributeRules::read_definition(Statement& statement) {
    if (statement.at(Token::Kind::word)) statement.take_word("a kind of object");
    const std::string name = lower(statement.take_string("the attribute's name"));
    if (!statement.skip("ENUM")) return;
    std::vector<std::string>& choices = enumerations_[name] = {};
    for (; !statement.done(); statement.skip(","))
        choices.push_back(statement.take_string("a choice").substr(0, longest_value));
}

void AttributeRules::read_default(Statement& statement) {
    const std::string name = lower(statement.take_string("the attribute's name"));
    if (!statement.done()) defaults_[name] = take_attribute(statement);
}

const Attribute* AttributeRules::find(const Attributes& own, std::string_view name) const {
    const std::string key = lower(name);
    for (const Attributes* attributes : {&own, &defaults_}) {
        if (const auto found = attributes->find(key); found != attributes->end())
            return &found->second;
    }
    return nullptr;
}

/// An attribute's value, in lower case. An enumeration's value may be a choice, or its number.
std::string AttributeRules::word(const Attributes& own, std::string_view name) const {
    const Attribute* attribute = find(own, name);
    if (attribute == nullptr) return {};
    const auto choices = enumerations_.find(lower(name));
    const std::uint64_t index = to_whole(attribute->text).value_or(UINT64_MAX);
    const bool chosen = choices != enumerations_.end() && index < choices->second.size();
    return lower(chosen ? choices->second[index] : attribute->text);
}

std::optional<double> AttributeRules::positive(const Attributes& own, std::string_view name,
                                               double most) const {
    const Attribute* attribute = find(own, name);
    if (attribute == nullptr || attribute->text.empty()) return std::nullopt;
    const double value = to_double(attribute->text).value_or(-1);
    if (value < 0 || value > most) {
        warn_({file_, attribute->line}, fmt::format("{} is ignored: {} is no number from 0 to {}",
                                                    name, quote(attribute->text), most));
    }
    return value > 0 && value <= most ? std::optional{value} : std::nullopt;
}

/// Vector's tools cut names at 32 characters, and keep the whole name in an attribute.
void AttributeRules::rename(const Attributes& own, std::string_view attribute,
                            std::string& name) const {
    const auto found = own.find(lower(attribute));
    if (found == own.end() || found->second.text.empty()) return;
    name = texts_.shown(found->second.text, found->second.line);
}

/// A message's own frame format outranks the network's protocol, which outranks the default format.
/// The number is the place in Vector's enumeration, for files that define it as INT.
bool AttributeRules::is_j1939(const Attributes& own, const Attributes& network) const {
    const std::string format = word(own, "VFrameFormat");
    if (j1939_ || has(format, "j1939") || format == "3") return true;
    const std::string protocol = word(network, "ProtocolType");
    return !own.contains("vframeformat") &&
           (has(protocol, "j1939") || has(protocol, "11783") || has(protocol, "nmea"));
}

void AttributeRules::apply(const Attributes& own, Signal& signal, Message& message) const {
    rename(own, "SystemSignalLongSymbol", signal.name);
    message.also_on_events = message.also_on_events || names_events(word(own, "GenSigSendType"));
}

void AttributeRules::apply(const Attributes& own, const Attributes& network,
                           Message& message) const {
    rename(own, "SystemMessageLongSymbol", message.name);
    std::optional<double> cycle = positive(own, "GenMsgCycleTime", longest_cycle_ms);
    if (!cycle) cycle = positive(own, "CycleTime", longest_cycle_ms);
    if (cycle) message.cycle_time = std::max(from_seconds(*cycle / 1000), Duration{1});

    const double fast = positive(own, "GenMsgCycleTimeFast", longest_cycle_ms).value_or(0);
    message.also_on_events =
        names_events(word(own, "GenMsgSendType")) || (fast > 0 && fast < cycle.value_or(0));

    // The numbers are the places in Vector's enumeration, for files that define it as INT.
    const std::string format = word(own, "VFrameFormat");
    const std::string gm_ids = word(network, "UseGMParameterIDs");
    message.j1939 = message.id.is_extended() && is_j1939(own, network);
    message.gmlan = message.id.is_extended() && !message.j1939 &&
                    (gm_ids == "1" || gm_ids == "yes" || gm_ids == "true");
    message.fd = has(format, "fd") || format == "14" || format == "15" ||
                 (message.length > 8 && !message.j1939);
    message.switches_bitrate = message.fd && word(own, "CANFD_BRS") != "0";
}

void AttributeRules::apply(const Attributes& own, Database& database) const {
    const auto rate = [&](std::string_view name, double most) -> std::optional<std::uint32_t> {
        const double value = positive(own, name, most).value_or(0);
        if (value == 0) return std::nullopt;
        // No bus runs as slowly as 1,000 bit/s, so some files mean kbit/s.
        const double bitrate = value <= 1000 ? value * 1000 : value;
        return static_cast<std::uint32_t>(std::lround(std::max(bitrate, 1000.0)));
    };
    database.bitrate = rate("Baudrate", 1e6);
    database.data_bitrate = rate("BaudrateCANFD", 2e7);
}

}  // namespace liftbench::dbc
