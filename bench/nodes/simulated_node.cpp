#include <algorithm>
#include <functional>

#include <liftbench/bench/nodes/simulated_node.hpp>

namespace liftbench::bench {
namespace {

/// Room in a node's queue for frames on events, beside one for each of its messages.
constexpr std::size_t room_for_events = 256;

/// The time between repetitions, and between the frames of a message that is active.
Duration fast_period(const MessageInfo& message) {
    const Duration usual = message.usual_period == on_events ? never : message.usual_period;
    return message.sending.fast_cycle.value_or(usual);
}

bool has_cycle_if_active(const MessageInfo& message) {
    return fast_period(message) != never && fast_period(message) != message.period;
}

}  // namespace

void SimulatedNode::BusEnd::complete(BusFrame& frame) {
    const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
    if (message == nullptr || !message->protection) return;
    rig_.counters().put_next(*message, frame);
    seal(*message, message->protection, frame);
}

void SimulatedNode::BusEnd::sent(const BusFrame& frame) {
    if (const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id()))
        rig_.counters().sent(*message, frame);
}

SimulatedNode::Cycle::Cycle(SimulatedNode& node, Duration every, Duration first)
    : period{every},
      delay{first},
      alarm{node.rig_.simulator(), sim::Phase::nodes, [this, &node] { node.turn(*this); }} {}

SimulatedNode::SimulatedNode(Rig& rig, NodeIndex index,
                             const std::vector<const MessageInfo*>& messages)
    : rig_{rig}, events_{rig.simulator(), sim::Phase::nodes, [this] { serve_events(); }} {
    for (const BusIndex bus : rig.spec().bench.nodes[index].buses)
        ends_.try_emplace(bus, rig, bus, messages.size() + room_for_events);
    for (const MessageInfo* info : messages) {
        if (!info->fits_a_frame()) continue;
        Outgoing& message =
            messages_.emplace(info, Outgoing{SimulatedMessage{*info}, &ends_.at(info->bus)})
                .first->second;
        if (!info->periodic()) continue;
        const Duration delay = info->sending.start_delay;
        cycles_.try_emplace({info->period, delay}, *this, info->period, delay)
            .first->second.messages.push_back(&message);
    }
    // In this order each frame goes to the cheap end of the queue.
    for (auto& [timing, cycle] : cycles_) {
        std::ranges::sort(cycle.messages, std::greater{}, [](const Outgoing* each) {
            return std::pair{each->content.info().id.arbitration_key(), each->content.info().bus};
        });
    }
}

void SimulatedNode::power_on(ResetCause /*cause*/) {
    if (powered_) power_off();
    powered_ = true;
    ++starts_;
    clock_.restart(now());
    for (auto& [timing, cycle] : cycles_) cycle.due = cycle.delay;
    for (auto& [info, message] : messages_) rig_.counters().restart(*info);
    if (starts_ == 1) return first_start_.set(now());
    begin_cycles();
    // A sensor that sends only on events says what it reads now.
    for (const auto& [id, driven] : driven_) {
        const auto [message, signal] = driven;
        if (!message->periodic())
            change({message, {{signal, present_value(*message, signal)}}},
                   [](SimulatedMessage&) {});
    }
}

void SimulatedNode::begin_cycles() {
    for (auto& [timing, cycle] : cycles_) wake_at(cycle.alarm, cycle.due);
    for (auto& [info, message] : messages_) follow_activity(message);
}

void SimulatedNode::power_off() {
    powered_ = false;
    first_start_.cancel();
    events_.cancel();
    eventful_.clear();
    for (auto& [timing, cycle] : cycles_) cycle.alarm.cancel();
    for (auto& [info, message] : messages_) message = {std::move(message.content), message.end};
    for (auto& [bus, end] : ends_) end.discard_all();
}

void SimulatedNode::set_clock_drift(std::int32_t ppm) {
    clock_.set_drift(ppm, now());
    if (!powered_) return;
    for (auto& [timing, cycle] : cycles_) wake_at(cycle.alarm, cycle.due);
    events_.set(now());
}

void SimulatedNode::wake_at(sim::Alarm& alarm, Time reading) {
    const Time due = std::min(clock_.when_it_reads(reading), never - lateness_) + lateness_;
    alarm.set(std::max(due, now()));
}

// A node that wakes late leaves out the turns that it has missed.
void SimulatedNode::turn(Cycle& cycle) {
    const Time reading = clock_.read(now());
    for (Outgoing* message : cycle.messages) {
        if (message->fast_due == never || !message->content.is_active())
            send_in_cycle(*message, reading);
    }
    cycle.due += cycle.period;
    if (cycle.due <= reading)
        cycle.due += ((reading - cycle.due) / cycle.period + 1) * cycle.period;
    wake_at(cycle.alarm, cycle.due);
}

void SimulatedNode::send_in_cycle(Outgoing& message, Time reading) {
    const MessageInfo& info = message.content.info();
    if (reading < message.sent_at + info.sending.least_gap) {
        message.deferred = true;
        return follow_activity(message);
    }
    if (message.sent_at == reading) return;  // an event has just sent it
    message.sent_at = reading;
    message.end->enqueue(message.content.next_frame(now()), Trigger::period);
}

template <typename Edit>
void SimulatedNode::change(const step::Set& set, Edit edit) {
    using enum dbc::Signal::Sending;
    Outgoing& message = messages_.at(set.message);
    const MessageInfo& info = *set.message;
    std::vector<dbc::Raw> before;
    before.reserve(set.values.size());
    for (const auto& value : set.values)
        before.push_back(message.content.value_of(value.signal, now()));
    const bool was_active = message.content.is_active();
    edit(message.content);
    if (!powered_) return;

    bool sends = !info.periodic() || info.sending.on_write ||
                 (has_cycle_if_active(info) && was_active != message.content.is_active());
    bool repeats = info.sending.repeats;
    for (std::size_t i = 0; i < set.values.size(); ++i) {
        const dbc::Signal& signal = info.signals[set.values[i].signal];
        const bool changed = before[i] != message.content.value_of(set.values[i].signal, never);
        const bool causes = signal.sending == on_write || (signal.sending == on_change && changed);
        sends = sends || causes;
        repeats = repeats || (signal.repeats && (causes || signal.sending == if_active));
    }
    if (!sends) return;
    message.repeated = message.content.frames_showing(set, now());
    if (message.events.size() < room_for_events)
        message.events.insert(message.events.end(), message.repeated.begin(),
                              message.repeated.end());
    message.repetitions = repeats && fast_period(info) != never ? info.sending.repetitions : 0;
    message.fast_due =
        message.repetitions > 0 || (message.content.is_active() && has_cycle_if_active(info))
            ? clock_.read(now()) + fast_period(info)
            : never;
    follow_activity(message);
}

void SimulatedNode::set(const step::Set& set) {
    change(set, [&](SimulatedMessage& content) { content.apply(set, now()); });
}

bool SimulatedNode::undo(const step::Set& set) {
    const SimulatedMessage& message = messages_.at(set.message).content;
    if (!message.has(set)) return true;
    const bool shown = message.has_shown(set);
    change(set, [&](SimulatedMessage& content) { content.undo(set); });
    return shown;
}

void SimulatedNode::drive(const MessageInfo& message, const dbc::Assignment& value) {
    SimulatedMessage& content = messages_.at(&message).content;
    const bool causes_frames = !message.periodic() || message.on_change || message.sending.on_write;
    if (!causes_frames) return content.drive(value);
    if (content.value_of(value.signal, never) == value.raw) return;
    driven_.try_emplace(message.bus_id().key(), &message, value.signal);
    change({&message, {value}}, [&](SimulatedMessage& changed) { changed.drive(value); });
}

dbc::Raw SimulatedNode::present_value(const MessageInfo& message, std::size_t signal) {
    return messages_.at(&message).content.value_of(signal, now());
}

void SimulatedNode::follow_activity(Outgoing& message) {
    const MessageInfo& info = message.content.info();
    if (message.content.is_active() && has_cycle_if_active(info) && message.fast_due == never)
        message.fast_due = std::max(clock_.read(now()), info.sending.start_delay);
    if (!message.deferred && message.events.empty() && message.fast_due == never) return;
    if (std::ranges::count(eventful_, &message) == 0) eventful_.push_back(&message);
    if (lateness_ > Duration{0}) return events_.set_no_later_than(now() + lateness_);
    serve_events();
}

void SimulatedNode::serve_events() {
    const Time reading = clock_.read(now());
    Time next = never;
    std::erase_if(eventful_, [&](Outgoing* message) {
        const Time due = serve(*message, reading);
        next = std::min(next, due);
        return due == never;
    });
    wake_at(events_, next);
}

/// Sends what is due for the message beside its cycle, and returns when more will be.
Time SimulatedNode::serve(Outgoing& message, Time reading) {
    const MessageInfo& info = message.content.info();
    if (reading >= message.fast_due) {
        const bool active = message.content.is_active() && has_cycle_if_active(info);
        if (active) {
            message.deferred = true;
        } else if (message.events.empty()) {
            message.events.assign(message.repeated.begin(), message.repeated.end());
        }
        message.repetitions = std::max(message.repetitions - 1, 0);
        message.fast_due = active || message.repetitions > 0 ? reading + fast_period(info) : never;
    }
    while (message.deferred || !message.events.empty()) {
        const Time free_at = message.sent_at + info.sending.least_gap;
        if (reading < free_at) return std::min(free_at, message.fast_due);
        message.sent_at = reading;
        message.deferred = false;
        if (message.events.empty()) {
            message.end->enqueue(message.content.next_frame(now()), Trigger::period);
        } else {
            message.end->enqueue(message.events.front(), Trigger::event);
            message.events.erase(message.events.begin());
        }
    }
    return message.fast_due;
}

std::vector<std::unique_ptr<SimulatedNode>> mount_simulated_nodes(Rig& rig) {
    std::vector<std::vector<const MessageInfo*>> messages(rig.node_count());
    for (const MessageInfo& message : rig.messages().network()) {
        if (message.node) messages[*message.node].push_back(&message);
    }
    std::vector<std::unique_ptr<SimulatedNode>> nodes;
    for (NodeIndex index = 0; index < rig.node_count(); ++index) {
        if (rig.spec().bench.nodes[index].placement != Placement::simulated) continue;
        rig.mount(index, *nodes.emplace_back(
                             std::make_unique<SimulatedNode>(rig, index, messages[index])));
    }
    return nodes;
}

}  // namespace liftbench::bench
