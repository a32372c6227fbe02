#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <liftbench/bench/config/targets.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

std::string hyphenated(std::string name) {
    std::ranges::replace_if(name, [](char c) { return c == '_' || c == ' '; }, '-');
    return lower(name);
}

/// The pattern without its medium's prefix. A family's name becomes a pattern for all its
/// instances.
std::string message_pattern(const MessageSet& messages, std::string pattern) {
    if (messages.wires().empty()) return pattern;
    for (const std::string_view medium : {"bus.", "wire.", "wire_"}) {
        if (lower(pattern).starts_with(medium)) pattern.erase(0, medium.size());
    }
    const bool is_family = std::ranges::any_of(messages.network(), [&](const MessageInfo& message) {
        return message.name != message.family && lower(message.family) == lower(pattern);
    });
    return is_family ? pattern + "_*" : pattern;
}

/// A frame of the ID in `text`, on one bus: that of its message, if it has one.
BusFrame frame_of_id(const MessageSet& messages, const std::string& text, BusIndex bus,
                     const Location& where) {
    const bool prefixed = lower(text).starts_with("0x");
    const std::string digits = text.substr(prefixed ? 2 : 0);
    const char* const end = digits.data() + digits.size();
    std::uint32_t number = 0;
    const auto [rest, error] = std::from_chars(digits.data(), end, number, 16);
    const FrameId extended = FrameId::extended(number);
    if (error != std::errc{} || rest != end || !extended.valid() || (!prefixed && number > 9)) {
        throw InputError{where, fmt::format("{} is not an ID; write it in hex, from 0x000 to 0x7FF "
                                            "or from 0x00000000 to 0x1FFFFFFF",
                                            quote(text))};
    }
    const MessageInfo* message = messages.find_on_network({extended, bus});
    if (message == nullptr && digits.size() > 3) message = messages.find({extended, off_bus});
    const MessageInfo* standard = messages.find_on_network({FrameId::standard(number), bus});
    if (standard != nullptr && digits.size() < 8) return standard->initial;
    if (digits.size() > 3 || !FrameId::standard(number).valid())
        return message != nullptr ? message->initial : BusFrame{extended, 8, bus};
    if (message == nullptr) return {FrameId::standard(number), 8, bus};
    throw InputError{
        where, fmt::format("{} is ambiguous; write {} for that message, or \"{:03X}#\" for the "
                           "11-bit ID",
                           quote(text), message->name, number)};
}

/// A frame with the ID of a mapped message stands for the carrier of that message, unless the bus
/// has that ID too.
BusFrame as_on_bus(const MessageSet& messages, const BusFrame& frame) {
    const MessageInfo* message = messages.find({frame.id, off_bus});
    if (message == nullptr || (frame.bus != off_bus && messages.find(frame.bus_id()) != nullptr))
        return frame;
    const MessageInfo& carrier = messages.carrier_of(*message);
    return on_carrier(*message, frame.classic(), carrier, carrier.initial);
}

}  // namespace

std::vector<std::size_t> find_nodes(const BenchSpec& bench, const std::string& pattern,
                                    const Location& where) {
    const std::string node_pattern = hyphenated(pattern);
    // A scenario knows no bench, so a default name means that node's controllers, wherever they
    // are.
    const bool is_default = std::ranges::any_of(bench.nodes, [&](const NodeSpec& node) {
        return std::ranges::count(node.controllers, node_pattern, &Controller::default_node) > 0;
    });
    std::vector<std::size_t> found;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < bench.nodes.size(); ++i) {
        const NodeSpec& node = bench.nodes[i];
        if (hyphenated(node.name) == node_pattern && !is_default) return {i};
        names.push_back(node.name);
        bool fits = matches(node_pattern, hyphenated(node.name));
        for (const Controller* controller : node.controllers) {
            names.push_back(controller->name);
            fits = fits || matches(pattern, names.back()) || matches(pattern, controller->kind) ||
                   matches(node_pattern, controller->default_node);
        }
        if (fits) found.push_back(i);
    }
    if (!found.empty()) return found;
    throw InputError{
        where, fmt::format("there is no node {}{}{}", bench.network ? "" : "or controller ",
                           quote(pattern), names.empty() ? "" : "; " + suggest(pattern, names))};
}

Controllers find_controllers(const PlantModel& plant, const std::string& pattern,
                             const Location& where) {
    Controllers found;
    std::vector<std::string> names;
    for (const Controller* controller : plant.controllers()) {
        names.push_back(controller->name);
        if (matches(pattern, controller->name) || matches(pattern, controller->kind))
            found.push_back(controller);
    }
    if (!found.empty()) return found;
    if (names.empty()) throw InputError{where, "a bench without the lift has no controllers"};
    const MessageSet::Wording wording = plant.messages({}).wording();
    throw InputError{
        where, fmt::format("no controller of {} matches {}; {}{}", wording.owner, quote(pattern),
                           wording.hint(pattern), suggest(pattern, names))};
}

std::vector<BusFrame> find_frames(const MessageSet& messages, std::string_view pattern,
                                  const Location& where, std::optional<BusIndex> bus) {
    if (const std::optional<BusIndex> named = take_bus(messages, pattern)) bus = named;
    const std::string text{pattern};
    const bool raw = text.find('#') != std::string::npos;
    std::vector<BusFrame> frames;
    if (raw || (text.find_first_of("0123456789") == 0 &&
                std::ranges::count(messages.network(), text, &MessageInfo::name) == 0)) {
        for (std::size_t place = 0; place < messages.buses().size(); ++place) {
            const auto each = static_cast<BusIndex>(place);
            if (each != bus.value_or(each)) continue;
            frames.push_back(raw ? parse_frame(text, where)
                                 : frame_of_id(messages, text, each, where));
            if (frames.back().bus != off_bus) frames.back().bus = each;
            frames.back() = as_on_bus(messages, frames.back());
        }
        return frames;
    }
    const auto add = [&](const MessageInfo& message) {
        const MessageInfo& on_bus = message.is_mapped() ? messages.carrier_of(message) : message;
        if (!messages.has_map() || std::ranges::count(frames, on_bus.id, &BusFrame::id) == 0)
            frames.push_back(on_bus.initial);
    };
    if (matches("wire[._]*", text) && !messages.wires().empty()) {
        for (const MessageInfo& wire : messages.wires()) {
            if (wire.is_mapped() && (matches(text.substr(5), wire.short_name()) ||
                                     matches(text.substr(5), wire.family)))
                add(wire);
        }
        if (!frames.empty()) return frames;
        throw InputError{where, fmt::format("{} is a wire, and this fault acts on the bus; name a "
                                            "message, or use \"stick\"",
                                            quote(text))};
    }
    const std::string name{take_name(pattern, "")};
    for (const MessageInfo* message :
         find_messages(messages, bus, message_pattern(messages, name), where))
        add(*message);
    return frames;
}

BusFrame find_frame(const MessageSet& messages, std::string_view text, const Location& where,
                    std::optional<BusIndex> bus) {
    const std::vector<BusFrame> frames = find_frames(messages, text, where, bus);
    if (frames.size() == 1) return frames.front();
    const auto is_known = [&](const BusFrame& frame) {
        return messages.find(frame.bus_id()) != nullptr;
    };
    if (std::ranges::count_if(frames, is_known) == 1)
        return *std::ranges::find_if(frames, is_known);
    if (frames[0].bus == frames[1].bus)
        throw InputError{where,
                         fmt::format("{} fits {} messages; name one", quote(text), frames.size())};
    throw InputError{
        where, fmt::format("{} may be on several buses; put one's name before it, as in {}.{}",
                           quote(text), messages.buses()[frames[0].bus], printable(text))};
}

BusIndex find_bus(const BenchSpec& bench, std::string_view name, const Location& where) {
    std::vector<std::string> names;
    for (const BusSpec& bus : bench.buses) {
        if (lower(bus.name) == lower(trim(name))) return static_cast<BusIndex>(names.size());
        names.push_back(bus.name);
    }
    if (names.size() == 1 && lower(trim(name)) == MessageSet::lone_bus) return 0;
    throw InputError{where,
                     fmt::format("there is no bus {}; {}", quote(name), suggest(name, names))};
}

void require_fd_bus(const RunSpec& spec, const BusFrame& frame, std::string_view name,
                    const Location& where) {
    if (!frame.fd || spec.rates(frame.bus).data > 0) return;
    throw InputError{
        where,
        fmt::format(
            "{} is CAN FD, and {} has no data bit rate; give it one, such as \"data_bitrate: 2M\"",
            name,
            spec.bench.buses.size() == 1 ? "the bus" : "bus " + spec.bench.buses[frame.bus].name)};
}

std::vector<BusId> find_parts(const MessageSet& messages, const std::string& pattern,
                              const Location& where) {
    std::vector<BusId> parts;
    for (const MessageInfo* message :
         find_messages(messages, messages.all(), message_pattern(messages, pattern), where)) {
        if (message->traits.can_stick) parts.push_back(message->bus_id());
    }
    if (!parts.empty()) return parts;
    throw InputError{where, fmt::format("{} cannot stick; name a sensor, a button, a motor or a "
                                        "call's lamp",
                                        quote(pattern))};
}

}  // namespace liftbench::bench
