#include <liftbench/bench/scenario/frame_sender.hpp>

namespace liftbench::bench {
namespace {

/// As many as a file has steps.
constexpr std::size_t most_waiting = 10'000;

const MessageInfo* mapped_message(const Rig& rig, const BusFrame& frame) {
    return frame.bus == off_bus ? rig.messages().find(frame.bus_id()) : nullptr;
}

}  // namespace

FrameSender::FrameSender(Rig& rig, BusIndex bus) : FdEndpoint{bus, most_waiting}, rig_{rig} {
    rig.connect(*this, name, bus);
}

void FrameSender::begin(const Step& step, const step::Send& send) {
    const MessageInfo* mapped = mapped_message(rig_, send.frame);
    Sent& of_id = sent_[(mapped != nullptr ? mapped->carrier : send.frame.id).raw()];
    of_id.latest = &send;
    of_id.awaited.push_back(&step);
    progressed_ = rig_.simulator().now();
    send_frame(send.frame, Trigger::event);
    repeats_.erase(send.frame.bus_id().key());
    if (send.every < send.lasts) repeats_.try_emplace(send.frame.bus_id().key(), *this, send);
}

void FrameSender::end(const step::Send& send) {
    std::erase_if(repeats_, [&](const auto& repeat) { return repeat.second.origin == &send; });
}

FrameSender::Repeat::Repeat(FrameSender& sender, const step::Send& send)
    : origin{&send},
      end{send.lasts == never ? never : sender.rig_.simulator().now() + send.lasts},
      alarm{sender.rig_.simulator(), sim::Phase::nodes, [this, &sender, &send] {
                sender.send_frame(send.frame, Trigger::period);
                if (sender.rig_.simulator().now() + send.every < end) alarm.set_after(send.every);
            }} {
    alarm.set_after(send.every);
}

const Step* FrameSender::unsent() const {
    for (const auto& [id, of_id] : sent_) {
        if (!of_id.awaited.empty()) return of_id.awaited.front();
    }
    return nullptr;
}

// A frame that is given in bytes, or with a counter or checksum of its own, goes as it is.
void FrameSender::complete(BusFrame& frame) {
    const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
    if (message == nullptr || !message->protection) return;
    const Sent& of_id = sent_[frame.id.raw()];
    const step::Send& send =
        of_id.awaited.empty() ? *of_id.latest : std::get<step::Send>(of_id.awaited.front()->action);
    if (send.counts) rig_.counters().put_next(*message, frame);
    if (send.seals) seal(*message, message->protection, frame);
}

void FrameSender::sent(const BusFrame& frame) {
    Sent& of_id = sent_[frame.id.raw()];
    if (of_id.awaited.size() <= 1) of_id.packed.reset();
    if (!of_id.awaited.empty()) {
        of_id.awaited.pop_front();
        progressed_ = rig_.simulator().now();
    }
    if (const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id()))
        rig_.counters().sent(*message, frame);
}

// A mapped message goes in its carrier, whose other signals stay as they last were.
void FrameSender::send_frame(const BusFrame& frame, Trigger trigger) {
    if (const MessageInfo* mapped = mapped_message(rig_, frame)) {
        const MessageInfo& carrier = rig_.messages().carrier_of(*mapped);
        std::optional<BusFrame>& packed = sent_[carrier.id.raw()].packed;
        BusFrame others = packed.value_or(rig_.unpacker()->latest(carrier));
        for (const auto& [key, repeat] : repeats_) {
            const MessageInfo* other = mapped_message(rig_, repeat.origin->frame);
            if (other != nullptr && other->carrier == carrier.id && repeat.alarm.pending())
                pack(*other, repeat.origin->frame.classic(), carrier, others);
        }
        const BusFrame whole = on_carrier(*mapped, frame.classic(), carrier, others);
        if (whole.length == carrier.length) packed = whole;
        enqueue(whole, trigger);
        return rig_.plant().scenario_sent(frame.id);
    }
    enqueue(frame, trigger);
    rig_.tell_plant_of_sent(frame);
}

}  // namespace liftbench::bench
