#include <liftbench/bench/ports/port.hpp>

namespace liftbench::bench {

Port::Port(std::string name, std::unique_ptr<FrameDevice> device, sim::Simulator& simulator,
           Pacer& pacer, const MessageSet& messages, Link::OnFrame on_input, BusIndex bus)
    : FdEndpoint{bus},
      simulator_{simulator},
      messages_{messages},
      on_input_{std::move(on_input)},
      next_period_(messages.network().size()),
      link_{std::move(name), std::move(device), simulator, pacer,
            [this](const BusFrame& frame) { read(frame); }} {}

void Port::silence(std::size_t node, bool alone) {
    silenced_.insert(node);
    one_node_ = alone;
    discard([this](const BusFrame& frame) { return silenced(frame); });
}

bool Port::silenced(const BusFrame& frame) const {
    if (silenced_.empty()) return false;
    const MessageInfo* message = messages_.find(frame.bus_id());
    return one_node_ || (message != nullptr && message->node && silenced_.contains(*message->node));
}

// A socket does not say why a frame was sent. One of a controller's periodic messages counts as
// the next period's if half a period has passed; anything sooner is an event, and replaces nothing.
void Port::read(BusFrame frame) {
    frame.bus = bus();
    if (on_any_frame) on_any_frame(frame);
    if (behind_map_ && !frame.fd && messages_.find({frame.id, off_bus}) != nullptr)
        frame.bus = off_bus;
    if (silenced(frame)) return;
    on_input_(frame);
    if (real_bus_ != nullptr) return real_bus_->carry_in(frame);
    Trigger trigger = Trigger::event;
    const MessageInfo* message = messages_.find_on_network(frame.bus_id());
    if (message != nullptr && message->periodic() && message->node && message->pages == 1) {
        Time& next = next_period_[messages_.row(*message)];
        if (simulator_.now() >= next) {
            trigger = Trigger::period;
            next = simulator_.now() + message->period / 2;
        }
    }
    enqueue(frame, trigger);
}

}  // namespace liftbench::bench
