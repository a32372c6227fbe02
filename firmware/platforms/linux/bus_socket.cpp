#include "bus_socket.hpp"

#include <algorithm>

#include <liftbench/can_db/core/endpoint.hpp>

namespace liftbench::firmware {

BusSocket::BusSocket(const std::string& interface, bool carries_fd)
    : socket_{interface}, carries_fd_{carries_fd} {
    if (carries_fd) socket_.carry_fd();
}

bool BusSocket::queue(const BusFrame& frame, Trigger trigger) {
    if (frame.fd && !carries_fd_) return false;
    const std::uint32_t key = frame.id.arbitration_key();
    if (trigger == Trigger::period) {
        const auto [first, end] = waiting_.equal_range(key);
        const auto older = std::find_if(
            first, end, [](const auto& each) { return each.second.trigger == Trigger::period; });
        if (older != end) waiting_.erase(older);
    }
    if (waiting_.size() == QueuedEndpoint::capacity) return false;
    waiting_.emplace(key, Waiting{frame, trigger});
    return true;
}

std::optional<BusFrame> BusSocket::write_next() {
    if (waiting_.empty()) return std::nullopt;
    const BusFrame frame = waiting_.begin()->second.frame;
    const CanSocket::WriteResult result = socket_.write(frame);
    // The frames would all be stale by the time the link is back.
    if (result == CanSocket::WriteResult::link_down) waiting_.clear();
    if (result != CanSocket::WriteResult::written) return std::nullopt;
    waiting_.erase(waiting_.begin());
    return frame;
}

}  // namespace liftbench::firmware
