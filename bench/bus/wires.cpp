#include <algorithm>
#include <utility>

#include <liftbench/bench/bus/wires.hpp>
#include <liftbench/can_db/core/messages.hpp>

namespace liftbench::bench {

Wires::Wires(plant::Lift& lift, const MessageSet& messages, std::size_t nodes)
    : lift_{lift},
      messages_{messages},
      speed_wire_{*messages.find(msg::drive_speed().wire().id)},
      links_(nodes),
      values_(messages.all().size()),
      written_(values_.size()),
      speed_alarm_{lift.simulator(), sim::Phase::plant, [this] { sample_speed(); }} {
    for (const MessageInfo& wire : messages.wires())
        values_[messages.row(wire)] = initial_frame(wire.id);
    lift.listen(*this);
}

bool Wires::write(NodeIndex node, const Frame& value) {
    const MessageInfo* wire = messages_.find(value.id);
    if (wire == nullptr || !is_wire(value.id) || wire->type->wire != Wire::to_plant ||
        wire->node != node) {
        report_stray(value);
        return false;
    }
    if (value.length != wire->type->length() ||
        field_out_of_range(*wire->type, value, lift_.building().layout.floors) != nullptr) {
        for (WireWatcher* watcher : watchers_) watcher->wire_malformed(*wire, value);
        return false;
    }
    written_[messages_.row(*wire)] = true;
    if (remember(*wire, value)) lift_.write(value);
    return true;
}

void Wires::report_stray(const Frame& frame) const {
    for (WireWatcher* watcher : watchers_) watcher->wire_stray(frame);
}

void Wires::rest(const MessageInfo& wire) {
    if (!std::exchange(values_[messages_.row(wire)], std::nullopt)) return;
    for (WireWatcher* watcher : watchers_) watcher->wire_changed({wire.id});
    lift_.rest(wire.id);
}

void Wires::rest(NodeIndex node) {
    for (const MessageInfo& wire : messages_.wires()) {
        if (wire.node == node && wire.type->wire == Wire::to_plant) rest(wire);
    }
}

void Wires::send_inputs(WireLink& link) const {
    for (const MessageInfo& wire : messages_.wires()) {
        if (wire.type->wire == Wire::from_plant && reaches(wire, link)) {
            link.wire_changed(lift_.read(wire.id));
        }
    }
}

std::vector<Frame> Wires::values() const {
    std::vector<Frame> values;
    for (const std::optional<Frame>& value : values_) {
        if (value) values.push_back(*value);
    }
    return values;
}

void Wires::car_moved() {
    if (!lift_.car().moving() || !speed_alarm_.pending()) sample_speed();
}

void Wires::load_changed() { publish(msg::car_weight_alarm().wire().id); }

void Wires::button_changed(Button button) { publish(msg::call(button).wire().id); }

void Wires::sample_speed() {
    const bool moving = lift_.car().moving();
    publish(speed_wire_.id, moving);
    speed_alarm_.set(moving ? lift_.now() + speed_refresh_period : never);
}

void Wires::publish(FrameId id, bool even_if_unchanged) {
    const MessageInfo& wire = *messages_.find(id);
    const Frame value = lift_.read(id);
    if (!remember(wire, value) && !even_if_unchanged) return;
    for (auto link = links_.begin(); link != links_.end(); ++link) {
        const bool first = *link != nullptr && std::find(links_.begin(), link, *link) == link;
        if (first && reaches(wire, **link)) (*link)->wire_changed(value);
    }
}

// A wire without an owner, the weight alarm, reaches every node.
bool Wires::reaches(const MessageInfo& wire, const WireLink& link) const {
    return !wire.node || links_[*wire.node] == &link;
}

bool Wires::remember(const MessageInfo& wire, const Frame& value) {
    if (std::exchange(values_[messages_.row(wire)], value) == value) return false;
    for (WireWatcher* watcher : watchers_) watcher->wire_changed(value);
    return true;
}

}  // namespace liftbench::bench
