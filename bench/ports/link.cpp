#include <algorithm>

#include <liftbench/bench/ports/link.hpp>

namespace liftbench::bench {
namespace {

/// A CAN socket does not say when a full transmit queue has room again.
constexpr Duration retry_interval = 1ms;

constexpr int most_frames_a_drain = 4096;

}  // namespace

Link::Link(std::string name, CanSocket socket, sim::Simulator& simulator, Pacer& pacer,
           OnFrame on_frame)
    : name_{std::move(name)},
      socket_{std::move(socket)},
      simulator_{simulator},
      pacer_{pacer},
      on_frame_{std::move(on_frame)},
      input_{simulator, sim::Phase::nodes, [this] { post_input(); }},
      retry_{simulator, sim::Phase::delivery, [this] { flush(); }} {
    pacer.watch(socket_.descriptor(), [this] { drain(); });
}

void Link::write(const Frame& frame) {
    outbound_.push_back({simulator_.now(), frame});
    if (!retry_.pending()) flush();
}

void Link::drain() {
    for (int i = 0; i < most_frames_a_drain; ++i) {
        const std::optional<CanSocket::Received> received = socket_.read();
        if (!received) break;
        if (received->error_frame) {
            ++error_frames_;
            last_error_ = describe_error_frame(received->frame);
            continue;
        }
        const Time stamp = received->stamp ? pacer_.from_stamp(*received->stamp) : pacer_.now();
        const Time earliest = inbound_.empty() ? simulator_.now() : inbound_.back().time;
        inbound_.push_back({std::max(stamp, earliest), received->frame});
    }
    if (!inbound_.empty()) input_.set(inbound_.front().time);
}

void Link::post_input() {
    for (; !inbound_.empty() && inbound_.front().time <= simulator_.now(); inbound_.pop_front()) {
        on_frame_(inbound_.front().frame);
    }
    if (!inbound_.empty()) input_.set(inbound_.front().time);
}

void Link::flush() {
    for (; !outbound_.empty(); outbound_.pop_front()) {
        if (simulator_.now() - outbound_.front().time > expiry) {
            ++lost_;
            continue;
        }
        const CanSocket::WriteResult result = socket_.write(outbound_.front().frame);
        if (result == CanSocket::WriteResult::link_down) ++lost_;
        if (result == CanSocket::WriteResult::queue_full) {
            retry_.set_after(retry_interval);
            return;
        }
    }
}

}  // namespace liftbench::bench
