#include "socket_host.hpp"

#include <algorithm>
#include <cstdio>

#include <poll.h>

namespace liftbench::firmware {
namespace {

/// A CAN socket does not say when a full transmit queue has room again.
constexpr Duration retry_interval = 1ms;

}  // namespace

void SocketHost::run(Firmware& firmware, const Config& config) {
    if (!firmware.start(config, *this)) return;
    bus_.accept_types(bus_ids_);
    wires_.accept_types(wire_ids_);
    for (;;) {
        receive(firmware);
        const Time deadline = firmware.poll(now());
        const bool sends = queue_.best() != nullptr;
        transmit(firmware);
        if (queue_.best() != nullptr) {
            wait(std::min(deadline, now() + retry_interval));
        } else if (!sends) {
            wait(deadline);
        }
    }
}

// A write that fails is made good by the wire's next refresh.
void SocketHost::write_wire(const Frame& value) { wires_.write(BusFrame::from(value)); }

void SocketHost::log(std::string_view line) {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
}

void SocketHost::receive(Firmware& firmware) {
    while (const auto received = bus_.read()) {
        if (!received->error_frame) firmware.frame_received(received->frame.classic(), now());
    }
    while (const auto received = wires_.read()) {
        if (!received->error_frame) firmware.wire_changed(received->frame.classic(), now());
    }
}

// A frame counts as sent once it is written, because an echo can be lost.
void SocketHost::transmit(Firmware& firmware) {
    while (const Frame* next = queue_.best()) {
        const CanSocket::WriteResult result = bus_.write(BusFrame::from(*next));
        if (result == CanSocket::WriteResult::queue_full) return;
        if (result == CanSocket::WriteResult::link_down) {
            queue_.clear();  // it would all be stale by the time the link is back
            return;
        }
        queue_.start();
        firmware.frame_sent(*queue_.finish(SendResult::sent), now());
    }
}

void SocketHost::wait(Time deadline) {
    const Duration left = std::clamp<Duration>(deadline - now(), 0ms, 999ms);
    const timespec timeout{0, left.count()};
    std::array<pollfd, 2> sockets{{{bus_.descriptor(), POLLIN}, {wires_.descriptor(), POLLIN}}};
    ppoll(sockets.data(), sockets.size(), &timeout, nullptr);
}

}  // namespace liftbench::firmware
