#include <liftbench/bench/scenario/frame_sender.hpp>

namespace liftbench::bench {
namespace {

/// As many as a file has steps.
constexpr std::size_t most_waiting = 10'000;

}  // namespace

FrameSender::FrameSender(Rig& rig, BusIndex bus) : FdEndpoint{bus, most_waiting}, rig_{rig} {
    rig.connect(*this, "the scenario", bus);
}

void FrameSender::begin(const Step& step, const step::Send& send) {
    Sent& of_id = sent_[send.frame.id.raw()];
    of_id.latest = &send;
    of_id.awaited.push_back(&step);
    progressed_ = rig_.simulator().now();
    send_frame(send.frame, Trigger::event);
    repeats_.erase(send.frame.id.raw());
    if (send.every < send.lasts) repeats_.try_emplace(send.frame.id.raw(), *this, send);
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
    if (!of_id.awaited.empty()) {
        of_id.awaited.pop_front();
        progressed_ = rig_.simulator().now();
    }
    if (const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id()))
        rig_.counters().sent(*message, frame);
}

void FrameSender::send_frame(const BusFrame& frame, Trigger trigger) {
    enqueue(frame, trigger);
    rig_.plant().scenario_sent(frame.id);
}

}  // namespace liftbench::bench
