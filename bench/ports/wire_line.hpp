#pragma once

#include <liftbench/bench/ports/link.hpp>
#include <liftbench/bench/ports/wire_port.hpp>

namespace liftbench::bench {

/// Wires on a SocketCAN interface or a serial port of their own.
struct WireLine {
    /// `callbacks` needs no `write`.
    WireLine(std::string name, std::unique_ptr<FrameDevice> device, Pacer& pacer,
             sim::Simulator& simulator, const MessageSet& messages, Wires& wires,
             const WirePort::Callbacks& callbacks)
        : link{std::move(name), std::move(device), simulator, pacer,
               [this](const BusFrame& value) { port.take(value.classic()); }},
          port{simulator,
               messages,
               wires,
               {[this](const Frame& value) { link.write(BusFrame::from(value)); }, callbacks.live,
                callbacks.heard, callbacks.timed_out, callbacks.silent}} {}

    Link link;
    WirePort port;
};

}  // namespace liftbench::bench
