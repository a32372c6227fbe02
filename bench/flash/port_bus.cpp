#include <algorithm>
#include <thread>

#include <fmt/format.h>
#include <poll.h>

#include <liftbench/bench/flash/port_bus.hpp>
#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench {
namespace {

constexpr Duration longest_wait_for_room = 100ms;

/// An adapter is supervised at least this often.
constexpr Duration longest_sleep = 20ms;

}  // namespace

PortBus::PortBus(const std::string& port, BitRates rates) : port_{port} {
    std::optional<Descriptor> lock = try_lock_interface(port);
    if (!lock) throw UserError{fmt::format("a run is using {}; let it end first", port)};
    lock_ = std::move(*lock);
    if (is_physical(port)) {
        take_over(open_adapter(port, rates));
    } else {
        create_interface(port);
        device_ = open_link_socket(port, rates.data > 0);
    }
}

PortBus::PortBus(std::string port, std::unique_ptr<Adapter> adapter) : port_{std::move(port)} {
    take_over(std::move(adapter));
}

void PortBus::take_over(std::unique_ptr<Adapter> adapter) {
    adapter_ = adapter.get();
    device_ = std::move(adapter);
    first_status_ = adapter_->status();
    state_ = first_status_.state;
}

void PortBus::check_present() const {
    if (device_->gone())
        throw UserError{fmt::format("{} has gone; plug the adapter in again", port_)};
}

bool PortBus::write(const BusFrame& frame) {
    for (const Time deadline = now() + longest_wait_for_room;; std::this_thread::sleep_for(1ms)) {
        const FrameDevice::WriteResult result = device_->write(frame);
        if (result == FrameDevice::WriteResult::written && !is_refused(frame)) return true;
        check_present();
        if (result == FrameDevice::WriteResult::link_down)
            throw UserError{fmt::format("{}: the link went down", port_)};
        if (now() >= deadline) return false;
        while (take_input() && now() < deadline) {
        }
    }
}

/// Waits for the answer to the frame that was just written, if the adapter gives one. The adapter
/// gives up on an answer that is overdue.
bool PortBus::is_refused(const BusFrame& frame) {
    refused_.reset();
    while (adapter_ != nullptr && adapter_->awaits_answer()) {
        if (!take_input() && adapter_->awaits_answer()) await_input(never);
    }
    return refused_ == frame;
}

/// Takes one frame of any kind from the device. False if none was waiting.
bool PortBus::take_input() {
    const std::optional<FrameDevice::Received> received = device_->read();
    if (adapter_ != nullptr) adapter_->supervise(now());
    if (!received) {
        check_present();
    } else if (received->refused) {
        refused_ = received->frame;
    } else if (received->error_frame) {
        const Frame error = received->frame.classic();
        if (reports_new_error(error, state_)) last_error_ = describe_error_frame(error);
        state_ = state_in(error).value_or(state_);
    } else {
        inbox_.push_back(received->frame.classic());
    }
    return received.has_value();
}

void PortBus::await_input(Time deadline) {
    pollfd input{device_->descriptor(), POLLIN};
    const Duration wait = std::clamp<Duration>(deadline - now(), 0ms, longest_sleep);
    poll(&input, 1, static_cast<int>(wait / 1ms) + 1);
}

std::optional<Frame> PortBus::receive(Time deadline) {
    while (inbox_.empty()) {
        const bool took = take_input();
        if (inbox_.empty() && now() >= deadline) return std::nullopt;
        if (!took) await_input(deadline);
    }
    const Frame frame = inbox_.front();
    inbox_.pop_front();
    return frame;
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
