#include <algorithm>

#include <liftbench/bench/ports/wire_port.hpp>

namespace liftbench::bench {

WirePort::WirePort(sim::Simulator& simulator, const MessageSet& messages, Wires& wires,
                   Callbacks callbacks)
    : simulator_{simulator},
      messages_{messages},
      wires_{wires},
      callbacks_{std::move(callbacks)},
      refresh_{simulator, sim::Phase::nodes, [this] { refresh(); }},
      timeout_{simulator, sim::Phase::monitors, [this] { check_motors(); }},
      silence_{simulator, sim::Phase::monitors, [this] { check_silence(); }} {
    refresh_.set_after(Duration{0});
}

void WirePort::refresh() {
    wires_.send_inputs(*this);
    refresh_.set_after(wire_refresh_period);
}

void WirePort::rest(NodeIndex node) {
    const auto its_own = [&](const auto& entry) { return entry.first->node == node; };
    std::erase_if(motor_deadlines_, its_own);
    std::erase_if(written_at_, its_own);
    wires_.rest(node);
}

void WirePort::take(const Frame& value) {
    const MessageInfo* wire = messages_.find(value.id);
    if (wire == nullptr || !wire->is_wire() || !wire->node) {
        wires_.report_stray(value);
        return;
    }
    if (!callbacks_.live(*wire->node)) return;
    callbacks_.heard(*wire->node);
    if (!wires_.write(*wire->node, value)) return;
    if (callbacks_.silent) {
        written_at_[wire] = simulator_.now();
        silence_.set_no_later_than(simulator_.now() + longest_silence);
    }
    if (!wire->traits.motor || !callbacks_.timed_out) return;
    motor_deadlines_[wire] = simulator_.now() + motor_timeout;
    timeout_.set_no_later_than(simulator_.now() + motor_timeout);
}

void WirePort::check_motors() {
    for (auto& [wire, deadline] : motor_deadlines_) {
        if (deadline <= simulator_.now()) {
            deadline = never;
            wires_.abandon(*wire);
            callbacks_.timed_out(*wire);
        }
        timeout_.set_no_later_than(deadline);
    }
}

// A silence is reported again, since it may outlast the fault that excused it at first.
void WirePort::check_silence() {
    const Time now = simulator_.now();
    std::map<NodeIndex, std::pair<Time, const MessageInfo*>> oldest;
    for (const auto& [wire, written] : written_at_) {
        const Time due = written + longest_silence;
        silence_.set_no_later_than(due > now ? due : now + wire_refresh_period);
        if (due > now) continue;
        auto& entry = oldest.try_emplace(wire->node.value_or(0), written, wire).first->second;
        entry = std::min(entry, {written, wire});
    }
    for (const auto& [node, entry] : oldest) callbacks_.silent(*entry.second, now - entry.first);
}

}  // namespace liftbench::bench
