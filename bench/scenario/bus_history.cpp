#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <liftbench/bench/scenario/bus_history.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t frames_kept = 3;
constexpr std::size_t changes_kept = 256;
constexpr std::size_t changes_shown = 10;
constexpr std::size_t signals_shown = 4;

template <typename Entry>
void keep(std::deque<Entry>& entries, const Entry& entry, std::size_t most) {
    if (entries.size() == most) entries.pop_front();
    entries.push_back(entry);
}

}  // namespace

BusHistory::BusHistory(Rig& rig, const std::vector<Signal>& watched,
                       std::function<void()> on_change)
    : rig_{rig},
      simulator_{rig.simulator()},
      messages_{rig.messages()},
      on_change_{std::move(on_change)},
      rows_(messages_.all().size()) {
    for (const MessageInfo& message : messages_.all())
        rows_[messages_.row(message)].value.frame = message.initial;
    for (const Signal& signal : watched) watch(signal);
    rig.bus().watch(*this);
    rig.wires().watch(*this);
    rig.on_node_start([this](NodeIndex node) { node_started(node); });
}

void BusHistory::watch(const Signal& signal) {
    if (signal.source == Signal::Source::plant) return;
    Row& row = rows_[row_of(signal.id())];
    row.watched = true;
    row.age_watched = row.age_watched || signal.source == Signal::Source::age;
}

void BusHistory::watch_all() {
    for (Row& row : rows_) row.watched = true;
}

// When a node starts, each message that it sends on events only returns to its initial value.
void BusHistory::node_started(NodeIndex node) {
    for (const MessageInfo& message : messages_.network()) {
        Row& row = rows_[messages_.row(message)];
        if (row.value.delivered == never || row.sender != rig_.endpoint_of(node) ||
            message.node != node)
            continue;
        row.value.from_before_restart = true;
        if (message.period == on_events) change(message, message.initial, false);
    }
}

void BusHistory::frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) {
    const MessageInfo* message = messages_.find_on_network(frame.id);
    if (message == nullptr) return;
    Row& row = rows_[messages_.row(*message)];
    if (row.watched) {
        const std::string_view lost = fate == Fate::dropped ? "dropped" : "destroyed";
        keep(row.frames, {simulator_.now(), frame.classic(), fate == Fate::delivered ? "" : lost},
             frames_kept);
    }
    if (fate != Fate::delivered || frame.length != message->length) return;
    row.value.delivered = simulator_.now();
    row.value.from_before_restart = false;
    row.sender = sender;
    if (std::exchange(row.awaited, false) || row.age_watched) on_change_();
    if (!frame.equals(row.value.frame)) change(*message, frame.classic(), false);
}

void BusHistory::wire_changed(const Frame& value) {
    const MessageInfo& wire = *messages_.find(value.id);
    change(wire, is_rest(value) ? wire.at_rest : value, is_rest(value));
}

void BusHistory::change(const MessageInfo& message, const Frame& frame, bool at_rest) {
    Row& row = rows_[messages_.row(message)];
    Value& value = row.value;
    value.at_rest = at_rest;
    if (frame != value.frame) {
        value.before = std::exchange(value.frame, frame);
        value.changed = simulator_.now();
    }
    if (row.watched) on_change_();

    if (message.traits.continuous) return;  // a continuous wire would crowd out the rest
    const Entry entry{simulator_.now(), frame, at_rest ? "at rest" : ""};
    keep(changes_, entry, changes_kept);
    if (row.watched && message.is_wire()) keep(row.frames, entry, frames_kept);
}

std::vector<std::string> BusHistory::evidence(const std::vector<Signal>& signals,
                                              Time origin) const {
    std::vector<Entry> entries;
    const auto add = [&](const Entry& entry) {
        if (std::ranges::find(entries, entry) == entries.end()) entries.push_back(entry);
    };
    for (const Entry& entry : std::views::reverse(changes_)) {
        const auto explains = [&](const Signal& signal) {
            return rig_.spec().plant->explains(*messages_.find(entry.frame.id), signal);
        };
        if (std::ranges::any_of(signals, explains)) add(entry);
        if (entries.size() == changes_shown) break;
    }
    std::ranges::reverse(entries);
    for (const Signal& signal : std::views::take(signals, signals_shown)) {
        if (signal.source != Signal::Source::plant)
            std::ranges::for_each(rows_[row_of(signal.id())].frames, add);
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) {
        return std::pair{entry.time, entry.frame.id.raw()};
    });

    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const auto& [time, frame, note] : entries) {
        lines.push_back(fmt::format("{:.4f} s  {}  {} {}{}", to_seconds(time - origin),
                                    hex_id(frame.id), messages_.name_of(frame.id),
                                    format_value(messages_, frame),
                                    note.empty() ? "" : fmt::format(" ({})", note)));
    }
    return lines;
}

}  // namespace liftbench::bench
