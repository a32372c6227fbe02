#include "socket_host.hpp"

#include <algorithm>
#include <cstdio>

namespace liftbench::firmware {
namespace {

/// A CAN socket does not say when a full transmit queue has room again.
constexpr Duration retry_interval = 1ms;

}  // namespace

SocketHost::SocketHost(std::vector<BusSocket> buses, std::optional<CanSocket> wires)
    : buses_{std::move(buses)}, wires_{std::move(wires)} {
    for (BusSocket& bus : buses_) descriptors_.push_back({bus.socket().descriptor(), POLLIN});
    if (wires_) descriptors_.push_back({wires_->descriptor(), POLLIN});
}

void SocketHost::run(Firmware& firmware, BusFirmware* whole, const Config& config) {
    if (!firmware.start(config, *this)) return;
    for (BusSocket& bus : buses_) bus.socket().accept_types(bus_ids_);
    if (wires_) wires_->accept_types(wire_ids_);
    for (;;) {
        receive(firmware, whole);
        const Time deadline = firmware.poll(now());
        // Firmware that has been told of a sent frame may have a new deadline.
        if (transmit(firmware, whole)) continue;
        const bool retries = std::ranges::any_of(buses_, &BusSocket::has_waiting);
        wait(retries ? std::min(deadline, now() + retry_interval) : deadline);
    }
}

// A write that fails is made good by the wire's next refresh.
void SocketHost::write_wire(const Frame& value) {
    if (wires_) wires_->write(BusFrame::from(value));
}

void SocketHost::log(std::string_view line) {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
}

void SocketHost::receive(Firmware& firmware, BusFirmware* whole) {
    for (std::size_t bus = 0; bus < buses_.size(); ++bus) {
        while (auto received = buses_[bus].socket().read()) {
            if (received->error_frame) continue;
            BusFrame& frame = received->frame;
            frame.bus = static_cast<BusIndex>(bus);
            if (whole != nullptr) {
                whole->whole_frame_received(frame, now());
            } else if (is_plain(frame)) {
                firmware.frame_received(frame.classic(), now());
            }
        }
    }
    while (const auto received = wires_ ? wires_->read() : std::nullopt) {
        if (!received->error_frame) firmware.wire_changed(received->frame.classic(), now());
    }
}

// A frame counts as sent once it is written, because an echo can be lost.
bool SocketHost::transmit(Firmware& firmware, BusFirmware* whole) {
    bool any = false;
    for (BusSocket& bus : buses_) {
        while (const std::optional<BusFrame> frame = bus.write_next()) {
            any = true;
            if (whole != nullptr) {
                whole->whole_frame_sent(*frame, now());
            } else {
                firmware.frame_sent(frame->classic(), now());
            }
        }
    }
    return any;
}

void SocketHost::wait(Time deadline) {
    const Duration left = std::clamp<Duration>(deadline - now(), 0ms, 999ms);
    const timespec timeout{0, left.count()};
    ppoll(descriptors_.data(), descriptors_.size(), &timeout, nullptr);
}

}  // namespace liftbench::firmware
