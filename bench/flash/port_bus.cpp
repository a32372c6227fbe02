#include <thread>

#include <fmt/format.h>
#include <poll.h>

#include <liftbench/bench/flash/port_bus.hpp>
#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

namespace liftbench::bench {

PortBus::PortBus(const std::string& port, BitRates rates) : port_{port} {
    std::optional<Descriptor> lock = try_lock_interface(port);
    if (!lock) throw UserError{fmt::format("a run is using {}; let it end first", port)};
    lock_ = std::move(*lock);
    device_ = open_board_port(port, rates);
}

void PortBus::check_present() const {
    if (device_->gone())
        throw UserError{fmt::format("{} has gone; plug the adapter in again", port_)};
}

bool PortBus::write(const BusFrame& frame) {
    for (const Time deadline = now() + 100ms; now() < deadline; std::this_thread::sleep_for(1ms)) {
        const FrameDevice::WriteResult result = device_->write(frame);
        if (result == FrameDevice::WriteResult::written) return true;
        check_present();
        if (result == FrameDevice::WriteResult::link_down)
            throw UserError{fmt::format("{}: the link went down", port_)};
    }
    return false;
}

std::optional<Frame> PortBus::receive(Time deadline) {
    for (;;) {
        const std::optional<FrameDevice::Received> received = device_->read();
        if (received && !received->error_frame) return received->frame.classic();
        if (received) last_error_ = describe_error_frame(received->frame.classic());
        check_present();
        if (now() >= deadline) return std::nullopt;
        pollfd input{device_->descriptor(), POLLIN};
        if (!received)
            poll(&input, 1, static_cast<int>(std::max<Duration>(deadline - now(), 0ms) / 1ms) + 1);
    }
}

std::optional<NodeStatus> PortBus::status_of(int node, Time deadline) {
    while (now() < deadline) {
        const std::optional<Frame> frame = receive(deadline);
        if (frame && frame->id == node_status_id(node) && frame->length == 8)
            return node_status_in(*frame);
    }
    return std::nullopt;
}

}  // namespace liftbench::bench
