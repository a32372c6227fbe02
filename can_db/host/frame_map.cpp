#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <liftbench/can_db/host/frame_map.hpp>

namespace liftbench {
namespace {

/// Bits that stand for none of the link's choices, or else those of its last.
std::uint64_t bits_of_no_choice(const FieldLink& link, const dbc::Signal& signal) {
    for (std::uint64_t bits = 0; signal.bits >= 64 || bits >> signal.bits == 0; ++bits) {
        if (std::ranges::count(link.choices, bits) == 0) return bits;
    }
    return link.choices.back();
}

double number_for(const FieldLink& link, std::int64_t raw) {
    return (static_cast<double>(raw) - link.shift) / link.scale;
}

std::int64_t field_value(const FieldLink& link, const dbc::Signal& field, const dbc::Signal& signal,
                         const BusFrame& frame) {
    const std::uint64_t bits = dbc::raw_bits(signal, frame.data);
    if (!link.choices.empty()) {
        const auto found = std::ranges::find(link.choices, bits);
        return found == link.choices.end() ? -1 : found - link.choices.begin();
    }
    for (const std::int64_t landmark : link.landmarks) {
        if (dbc::nearest_bits(signal, number_for(link, landmark)) == bits) return landmark;
    }
    const double raw = dbc::raw_number(signal, frame.data) * link.scale + link.shift;
    if (std::isnan(raw)) return -1;
    const auto grain = static_cast<double>(link.grain);
    return static_cast<std::int64_t>(dbc::nearest_bits(field, std::round(raw / grain) * grain));
}

std::size_t end_of_word(const std::string& text, std::size_t from) {
    constexpr std::string_view word_characters =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    return std::min(text.find_first_not_of(word_characters, from), text.size());
}

}  // namespace

MessageSet with_map(const MessageSet& plant, std::vector<MessageInfo> frames,
                    const std::vector<MappedMessage>& map) {
    std::vector<MessageInfo> messages{plant.all().begin(), plant.all().end()};
    for (const auto& [id, carrier_id, links] : map) {
        MessageInfo& message = messages[plant.row(*plant.find(id))];
        MessageInfo& carrier = *std::ranges::find(frames, carrier_id, &MessageInfo::id);
        message.carrier = carrier_id;
        message.links = links;
        message.initial.bus = message.bus_id().bus;
        pack(message, message.initial.classic(), carrier, carrier.initial);
        if (message.is_wire()) continue;
        message.period = carrier.period;
        message.on_change = message.on_change && carrier.on_change;
    }
    messages.insert(messages.end(), std::move_iterator{frames.begin()},
                    std::move_iterator{frames.end()});
    return MessageSet{std::move(messages), plant.wording()};
}

std::uint64_t bits_for(const FieldLink& link, const dbc::Signal& signal, std::int64_t raw) {
    if (!link.choices.empty()) {
        return raw >= 0 && raw < std::ssize(link.choices)
                   ? link.choices[static_cast<std::size_t>(raw)]
                   : bits_of_no_choice(link, signal);
    }
    const double number = number_for(link, raw);
    const std::uint64_t bits = dbc::nearest_bits(signal, number);
    for (const std::int64_t landmark : link.landmarks) {
        if (raw > landmark && dbc::nearest_bits(signal, number_for(link, landmark)) == bits)
            return dbc::nearest_bits(signal, std::round(number) + std::copysign(1.0, link.scale));
    }
    return bits;
}

void pack(const MessageInfo& message, const Frame& value, const MessageInfo& carrier,
          BusFrame& frame) {
    for (const FieldLink& link : message.links) {
        const dbc::Signal& signal = carrier.signals[link.signal];
        const std::int64_t raw = dbc::raw_value(message.signals[link.field], value.data);
        dbc::set_raw_value(signal, frame.data,
                           static_cast<std::int64_t>(bits_for(link, signal, raw)));
    }
}

Frame unpack(const MessageInfo& message, const MessageInfo& carrier, const BusFrame& frame) {
    Frame value = message.initial.classic();
    for (const FieldLink& link : message.links) {
        const dbc::Signal& field = message.signals[link.field];
        dbc::set_raw_value(field, value.data,
                           field_value(link, field, carrier.signals[link.signal], frame));
    }
    return value;
}

BusFrame on_carrier(const MessageInfo& message, const Frame& value, const MessageInfo& carrier,
                    BusFrame others) {
    if (value.length == message.length) {
        pack(message, value, carrier, others);
    } else {
        others.length = fd_lengths.at(fd_dlc(others.length) - 1);
        std::fill(others.data.begin() + others.length, others.data.end(), 0);
    }
    return others;
}

std::string mapped_signals(const MessageSet& set, const MessageInfo& message,
                           std::string_view field) {
    const MessageInfo& carrier = set.carrier_of(message);
    std::vector<std::string_view> names;
    for (const FieldLink& link : message.links) {
        if (field.empty() || message.signals[link.field].name == field)
            names.push_back(carrier.signals[link.signal].name);
    }
    return fmt::format("{}{}{}", carrier.name, names.empty() ? "" : ".", fmt::join(names, ", ."));
}

std::vector<std::string> carried_names(const MessageSet& set, const MessageInfo& carrier) {
    std::vector<std::string> names;
    for (const std::size_t row : carrier.carried) {
        const MessageInfo& message = set.all()[row];
        names.push_back(
            fmt::format("{}{}", message.is_wire() ? "wire." : "", message.short_name()));
    }
    return names;
}

std::string with_mapped_signals(const MessageSet& set, std::string text) {
    if (!set.has_map()) return text;
    std::set<std::string> added;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t begin = std::exchange(at, end_of_word(text, at));
        const bool is_wire = std::string_view{text}.substr(0, begin).ends_with("wire.");
        const std::string name = (is_wire ? "Wire_" : "") + text.substr(begin, at - begin);
        const auto message = std::ranges::find(set.all(), name, [](const MessageInfo& each) {
            return each.is_mapped() ? std::string_view{each.name} : " ";
        });
        if (message == set.all().end()) continue;
        std::string field;
        if (at + 1 < text.size() && text[at] == '.')
            field = text.substr(at + 1, end_of_word(text, at + 1) - at - 1);
        if (!field.empty()) at += 1 + field.size();
        const std::string note = fmt::format(" ({})", mapped_signals(set, *message, field));
        if (!added.insert(note).second) continue;
        text.insert(at, note);
        at += note.size();
    }
    return text;
}

}  // namespace liftbench
