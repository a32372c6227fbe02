#include <algorithm>
#include <utility>

#include <liftbench/bench/monitors/hold_ups.hpp>
#include <liftbench/bench/rig/findings.hpp>

namespace liftbench::bench {

HoldUps::HoldUps(Rig& rig, Latitude latitude)
    : rig_{rig},
      latitude_{std::move(latitude)},
      tested_(rig.buses().size()),
      held_at_(rig.messages().network().size(), Time::min()) {
    for (const MessageInfo& message : rig.messages().network()) {
        if (message.from_dbc && message.node && rig.spec().bench.nodes[*message.node].under_test())
            tested_[message.bus].push_back({&message});
    }
}

void HoldUps::frame_ended(const BusFrame& frame) { take_bus_time(frame.bus, &frame); }

bool HoldUps::was_held(const MessageInfo& message, Duration last) const {
    return held_at_[rig_.messages().row(message)] >= rig_.simulator().now() - last;
}

// A wait of up to a quarter period more than the latitude loses no frame and makes no gap too long.
// On a bus that a fault keeps full, a frame may also be stuck behind less urgent ones of its node.
void HoldUps::take_bus_time(BusIndex bus, const BusFrame* frame) {
    const Time now = rig_.simulator().now();
    const Time idle = rig_.bus(bus).last_idle();
    const bool crowding = rig_.findings().grace().is_crowding();
    for (auto& [message, free_at] : tested_[bus]) {
        const Duration latitude = latitude_(*message);
        const Duration period = message->periodic() ? message->period : Duration{0};
        if (now - std::max(free_at, idle) > latitude + period / 4 ||
            (crowding && now - idle > latitude + period))
            held_at_[rig_.messages().row(*message)] = now;
        if (frame != nullptr && frame->id.arbitration_key() >= message->id.arbitration_key())
            free_at = now;
    }
}

}  // namespace liftbench::bench
