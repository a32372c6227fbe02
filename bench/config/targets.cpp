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
    for (const std::string_view medium : {"bus.", "wire.", "wire_"}) {
        if (lower(pattern).starts_with(medium)) pattern.erase(0, medium.size());
    }
    const bool is_family = std::ranges::any_of(messages.network(), [&](const MessageInfo& message) {
        return message.name != message.family && lower(message.family) == lower(pattern);
    });
    return is_family ? pattern + "_*" : pattern;
}

Frame frame_of_id(const MessageSet& messages, const std::string& text, const Location& where) {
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
    const MessageInfo* message = messages.find_on_network(extended);
    if (digits.size() > 3 || !FrameId::standard(number).valid())
        return message != nullptr ? message->initial : Frame{extended, 8};
    if (message != nullptr) {
        throw InputError{
            where, fmt::format("{} is ambiguous; write {} for that message, or \"{:03X}#\" for the "
                               "11-bit ID",
                               quote(text), message->name, number)};
    }
    const MessageInfo* standard = messages.find_on_network(FrameId::standard(number));
    return standard != nullptr ? standard->initial : Frame{FrameId::standard(number), 8};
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
    throw InputError{where, fmt::format("there is no node or controller {}; {}", quote(pattern),
                                        suggest(pattern, names))};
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
    const MessageSet::Wording wording = plant.messages({}).wording();
    throw InputError{
        where, fmt::format("no controller of {} matches {}; {}{}", wording.owner, quote(pattern),
                           wording.hint(pattern), suggest(pattern, names))};
}

std::vector<Frame> find_frames(const MessageSet& messages, const std::string& pattern,
                               const Location& where) {
    if (pattern.find('#') != std::string::npos) return {parse_frame(pattern, where)};
    if (pattern.find_first_of("0123456789") == 0) return {frame_of_id(messages, pattern, where)};
    if (matches("wire[._]*", pattern)) {
        throw InputError{where, fmt::format("{} is a wire, and this fault acts on the bus; name a "
                                            "message, or use \"stick\"",
                                            quote(pattern))};
    }
    std::vector<Frame> frames;
    for (const MessageInfo* message :
         find_messages(messages, messages.network(), message_pattern(messages, pattern), where)) {
        frames.push_back(message->initial);
    }
    return frames;
}

std::vector<FrameId> find_parts(const MessageSet& messages, const std::string& pattern,
                                const Location& where) {
    std::vector<FrameId> parts;
    for (const MessageInfo* message :
         find_messages(messages, messages.all(), message_pattern(messages, pattern), where)) {
        if (message->traits.can_stick) parts.push_back(message->id);
    }
    if (!parts.empty()) return parts;
    throw InputError{where, fmt::format("{} cannot stick; name a sensor, a button, a motor or a "
                                        "call's lamp",
                                        quote(pattern))};
}

}  // namespace liftbench::bench
