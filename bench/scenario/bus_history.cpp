#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <liftbench/bench/scenario/bus_history.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::size_t frames_kept = 3;
constexpr std::size_t changes_kept = 256;
constexpr std::size_t changes_shown = 10;
constexpr std::size_t signals_shown = 4;

/// The types of message that decide what a signal does.
std::vector<Type> causes_of(const Signal& signal) {
    using enum Type;
    Type type = type_of(signal.id);
    if (signal.source == Signal::Source::plant) {
        const PlantQuantity quantity = signal.quantity();
        const bool of_doors = quantity == PlantQuantity::gap_front ||
                              quantity == PlantQuantity::gap_back ||
                              quantity == PlantQuantity::doors_closed;
        type = of_doors ? door_motor : drive;
    }
    switch (type) {
    case door_motor:
    case door_closed:
    case door_opened:
    case door_reversal:
        return {door_motor, door_reversal, door_opened, desired_floor, at_floor, car_weight_alarm};
    case desired_floor:
    case desired_dwell: return {desired_floor, car_call, hall_call, at_floor, door_closed};
    case car_call:
    case car_light: return {car_call, car_light, at_floor, door_closed};
    case hall_call:
    case hall_light: return {hall_call, hall_light, desired_floor, at_floor, door_closed};
    case car_lantern: return {car_lantern, desired_floor, at_floor, door_closed};
    case car_position_indicator: return {car_position_indicator, at_floor};
    case node_status: return {node_status};
    default:
        return {drive, desired_floor, at_floor, door_closed, car_weight_alarm, emergency_brake};
    }
}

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
      rows_(messages_.all().size()),
      starts_(rig.node_count()) {
    for (const MessageInfo& message : messages_.all())
        rows_[messages_.row(message)].value.frame = initial_frame(message.id);
    for (const Signal& signal : watched) watch(signal);
    rig.bus().watch(*this);
    rig.wires().watch(*this);
}

void BusHistory::watch(const Signal& signal) {
    if (signal.source == Signal::Source::plant) return;
    Row& row = rows_[row_of(signal.id)];
    row.watched = true;
    row.age_watched = row.age_watched || signal.source == Signal::Source::age;
}

void BusHistory::watch_all() {
    for (Row& row : rows_) row.watched = true;
}

void BusHistory::follow_restarts() {
    for (NodeIndex node = 0; node < starts_.size(); ++node) {
        const unsigned starts = rig_.node(node).health().starts;
        const unsigned before = std::exchange(starts_[node], starts);
        if (before == starts || before == 0) continue;
        for (const MessageInfo& message : messages_.network()) {
            Row& row = rows_[messages_.row(message)];
            if (row.value.delivered == never || row.sender != rig_.endpoint_of(node) ||
                message.node != node)
                continue;
            row.value.from_before_restart = true;
            if (message.period == on_events) change(row, initial_frame(message.id), false);
        }
    }
}

void BusHistory::frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) {
    const MessageInfo* message = messages_.find_on_network(frame.id);
    if (message == nullptr) return;
    Row& row = rows_[messages_.row(*message)];
    if (row.watched) {
        const std::string_view lost = fate == Fate::dropped ? "dropped" : "destroyed";
        keep(row.frames, {simulator_.now(), frame, fate == Fate::delivered ? "" : lost},
             frames_kept);
    }
    if (fate != Fate::delivered || frame.length != message->type->length()) return;
    row.value.delivered = simulator_.now();
    row.value.from_before_restart = false;
    row.sender = sender;
    if (std::exchange(row.awaited, false) || row.age_watched) on_change_();
    if (frame != row.value.frame) change(row, frame, false);
}

void BusHistory::wire_changed(const Frame& value) {
    Row& row = rows_[row_of(value.id)];
    if (!is_rest(value)) return change(row, value, false);
    Frame rest = initial_frame(value.id);
    if (type_of(value.id) == Type::car_position_indicator) rest.data = {};
    change(row, rest, true);
}

void BusHistory::change(Row& row, const Frame& frame, bool at_rest) {
    Value& value = row.value;
    value.at_rest = at_rest;
    if (frame != value.frame) {
        value.before = std::exchange(value.frame, frame);
        value.changed = simulator_.now();
    }
    if (row.watched) on_change_();

    // These two change all the time, and would crowd out the rest.
    const Type type = type_of(frame.id);
    if (type == Type::drive_speed || type == Type::car_level_position) return;
    const Entry entry{simulator_.now(), frame, at_rest ? "at rest" : ""};
    keep(changes_, entry, changes_kept);
    if (row.watched && is_wire(frame.id)) keep(row.frames, entry, frames_kept);
}

std::vector<std::string> BusHistory::evidence(const std::vector<Signal>& signals,
                                              Time origin) const {
    std::vector<Entry> entries;
    const auto add = [&](const Entry& entry) {
        if (std::ranges::find(entries, entry) == entries.end()) entries.push_back(entry);
    };
    std::vector<Type> causes;
    for (const Signal& signal : signals) {
        for (const Type type : causes_of(signal)) causes.push_back(type);
    }
    for (const Entry& entry : std::views::reverse(changes_)) {
        // A motor's wire says all that its echo does.
        const bool echo = !is_wire(entry.frame.id) && find_type(entry.frame.id)->drives_motor();
        if (!echo && std::ranges::count(causes, type_of(entry.frame.id)) > 0) add(entry);
        if (entries.size() == changes_shown) break;
    }
    std::ranges::reverse(entries);
    for (const Signal& signal : std::views::take(signals, signals_shown)) {
        if (signal.source != Signal::Source::plant)
            std::ranges::for_each(rows_[row_of(signal.id)].frames, add);
    }
    std::ranges::sort(entries, {}, [](const Entry& entry) {
        return std::pair{entry.time, entry.frame.id.raw()};
    });

    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const auto& [time, frame, note] : entries) {
        lines.push_back(fmt::format("{:.4f} s  {}  {} {}{}", to_seconds(time - origin),
                                    hex_id(frame.id), name_of(frame.id), format_value(frame),
                                    note.empty() ? "" : fmt::format(" ({})", note)));
    }
    return lines;
}

}  // namespace liftbench::bench
