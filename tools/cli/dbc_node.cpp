#include "dbc_node.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/format.h>

#include <liftbench/bench/config/dbc_messages.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::cli {
namespace {

/// What a bench calls the sender of the messages that have no transmitter.
const char* const unnamed_sender = "others";

std::string name_in_dbc(const bench::DbcMessages& file, const DbcNodeOptions& options) {
    std::vector<std::string> names(file.nodes.size());
    std::ranges::transform(file.nodes, names.begin(), &bench::DbcMessages::Node::name);
    if (std::ranges::any_of(file.messages, [](const auto& each) { return each.senders.empty(); }))
        names.emplace_back(unnamed_sender);
    auto found = std::ranges::find(names, options.node);
    if (found == names.end()) found = std::ranges::find(names, lower(options.node), lower);
    if (found != names.end()) return *found;
    if (!options.sends.empty() && !options.node.empty()) return options.node;

    const std::string dbc = printable(options.dbc);
    const std::string hint = names.empty() ? "it names none" : suggest(options.node, names);
    throw InputError{
        {"--node"},
        fmt::format("{}; {}{} For a node of another name, list its messages with --sends",
                    options.node.empty() ? "name your node of " + dbc
                                         : dbc + " has no node " + quote(options.node),
                    hint, hint.ends_with('?') ? "" : ".")};
}

}  // namespace

std::vector<const MessageInfo*> DbcNode::all() const {
    std::vector<const MessageInfo*> messages;
    for (const auto* list : {&sent, &received, &unheard}) {
        for (const MessageInfo& message : *list) messages.push_back(&message);
    }
    return messages;
}

bool DbcNode::has_fd() const { return std::ranges::any_of(all(), &MessageInfo::fd); }

DbcNode read_dbc_node(const DbcNodeOptions& options) {
    bench::BenchSpec bench;
    bench::DbcMessages file;
    file.read(options.dbc, options.encoding, 0, bench);
    for (const std::string& warning : bench.warnings)
        std::fprintf(stderr, "liftbench: warning: %s\n", warning.c_str());
    DbcNode node{.name = name_in_dbc(file, options),
                 .bitrate = bench.buses[0].bitrate,
                 .data_bitrate = bench.buses[0].data_bitrate};

    const auto places_of = [&](const std::vector<std::string>& patterns, const char* option) {
        std::set<std::size_t> places;
        for (const std::string& pattern : patterns) {
            for (const std::size_t place : file.find(pattern, std::nullopt, bench, {option}))
                places.insert(place);
        }
        return places;
    };
    const std::set<std::size_t> sends = places_of(options.sends, "--sends");
    const std::set<std::size_t> receives = places_of(options.receives, "--receives");
    const auto is_receiver = [&](const MessageInfo& message) {
        return std::ranges::count(message.receivers, node.name) > 0;
    };
    const auto is_sender = [&](const MessageInfo& message) {
        return message.senders.empty() ? node.name == unnamed_sender
                                       : std::ranges::count(message.senders, node.name) > 0;
    };
    // Many files name no receivers.
    const bool hears_all = receives.empty() && std::ranges::none_of(file.messages, is_receiver);
    for (std::size_t place = 0; place < file.messages.size(); ++place) {
        MessageInfo& message = file.messages[place];
        if (sends.empty() ? is_sender(message) : sends.contains(place)) {
            node.sent.push_back(std::move(message));
        } else if (hears_all || is_receiver(message) || receives.contains(place)) {
            node.received.push_back(std::move(message));
        } else {
            node.unheard.push_back(std::move(message));
        }
    }
    return node;
}

}  // namespace liftbench::cli
