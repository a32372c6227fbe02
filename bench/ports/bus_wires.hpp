#pragma once

#include <liftbench/bench/ports/wire_port.hpp>
#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// The wires of nodes that have only their CAN connector, as frames on the bus.
class BusWires final : private QueuedEndpoint {
public:
    /// `callbacks` needs no `write`.
    BusWires(Rig& rig, WirePort::Callbacks callbacks)
        : rig_{rig},
          port_{rig.simulator(), rig.messages(), rig.wires(), with_write(std::move(callbacks))} {
        rig.connect(*this, "the wires");
    }

    WirePort& port() { return port_; }

private:
    // A newer value of a continuous wire replaces one that still waits, but values of other wires
    // are all kept, so that a short press is not lost.
    WirePort::Callbacks with_write(WirePort::Callbacks callbacks) {
        callbacks.write = [this](const Frame& value) {
            queue(value, rig_.messages().find(value.id)->traits.continuous ? Trigger::period
                                                                           : Trigger::event);
        };
        return callbacks;
    }

    void receive(const Frame& frame) override {
        const MessageInfo* wire =
            rig_.messages().is_wire(frame.id) ? rig_.messages().find(frame.id) : nullptr;
        if (wire != nullptr && wire->node && rig_.spec().bench.nodes[*wire->node].wires_on_bus())
            port_.take(frame);
    }

    Rig& rig_;
    WirePort port_;
};

}  // namespace liftbench::bench
