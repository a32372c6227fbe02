#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/monitors/failure_hints.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t most_ids_warned_of = 8;

}  // namespace

FailureHints::FailureHints(Rig& rig, Warn warn) : rig_{rig}, warn_{std::move(warn)} {
    if (!rig.spec().bench.network) rig.watch_buses(*this);
    rig.wires().watch(*this);
    const std::vector<DeclaredPeriod>& periods = rig.spec().bench.periods;
    const auto once = std::ranges::find(periods, on_events, &DeclaredPeriod::period);
    if (once != periods.end() && rig.spec().drop_percent > 0) {
        warn_(fmt::format("{} is sent on events only, so nothing makes up for a dropped frame",
                          rig.messages().name_of(once->id)));
    }
}

void FailureHints::warn_of_idle_motors() const {
    for (const MessageInfo& wire : rig_.messages().wires()) {
        if (!wire.traits.motor || !wire.node || rig_.wires().written(wire)) continue;
        warn_(fmt::format("node {} never wrote {} (ID {})",
                          quote(rig_.spec().bench.nodes[*wire.node].name), wire.name,
                          hex_id(wire.id)));
    }
}

bool FailureHints::watches(FrameId id) const {
    const MessageSet& messages = rig_.messages();
    return messages.find_on_network(id) == nullptr &&
           (!id.is_extended() || messages.is_wire(id) || messages.find({id, off_bus}) != nullptr);
}

void FailureHints::frame_ended(EndpointIndex sender, const BusFrame& frame, Fate /*fate*/) {
    const MessageInfo* message = rig_.messages().find(FrameId::extended(frame.id.number()));
    if (message != nullptr && message->is_mapped()) {
        if (frame.id == message->id && !rig_.nodes_at(sender).empty())
            warn_once(
                frame.id,
                fmt::format("{} sent {} under its own ID {}, which the map has taken off the "
                            "bus; if its firmware knows only the {}'s messages, give the node "
                            "\"through_map: true\"",
                            rig_.endpoint_name(sender), message->name, hex_id(frame.id),
                            rig_.spec().plant->type().name()));
        return;
    }
    if (message == nullptr || !message->node || frame.id.is_remote() ||
        !rig_.is_at(*message->node, sender) ||
        rig_.messages().find_on_network(frame.id) != nullptr) {
        return;
    }
    if (frame.id != message->id) {
        warn_once(frame.id,
                  fmt::format("{} sent the 11-bit ID {}; if that is {}, it needs the extended flag",
                              rig_.endpoint_name(sender), hex_id(frame.id), message->name));
    } else if (!rig_.spec().bench.nodes[*message->node].wires_on_bus()) {
        warn_once(frame.id, fmt::format("{} sent {} on the bus; wires go on $LIFTBENCH_WIRES",
                                        rig_.endpoint_name(sender), message->name));
    }
}

void FailureHints::wire_stray(const Frame& frame) {
    const MessageInfo* meant = rig_.messages().find(FrameId::extended(frame.id.number()));
    if (meant != nullptr && !meant->is_wire()) meant = rig_.messages().find(meant->twin);
    if (meant == nullptr) return;
    if (meant->is_mapped())
        return warn_once(meant->id,
                         fmt::format("{} was written on the wires, and ignored: the map has put it "
                                     "into {}",
                                     meant->name, mapped_signals(rig_.messages(), *meant)));
    warn_once(meant->id,
              meant->id == frame.id
                  ? fmt::format("{} was written by a node that it does not belong to, and ignored",
                                meant->name)
                  : fmt::format("ID {} on the wires means nothing; {} has the extended ID {}",
                                hex_id(frame.id), meant->name, hex_id(meant->id)));
}

void FailureHints::warn_once(FrameId id, const std::string& text) {
    if (warned_.size() < most_ids_warned_of && warned_.insert(id.raw()).second) warn_(text);
}

}  // namespace liftbench::bench
