#include <algorithm>
#include <array>

#include <liftbench/bench/ports/link.hpp>
#include <liftbench/can_db/host/error_frame.hpp>

namespace liftbench::bench {
namespace {

/// A CAN socket does not say when a full transmit queue has room again.
constexpr Duration retry_interval = 1ms;

/// This limit exists so that a flood on one port cannot keep the simulator from running.
constexpr int most_batches_a_drain = 128;

}  // namespace

Link::Link(std::string name, std::unique_ptr<FrameDevice> device, sim::Simulator& simulator,
           Pacer& pacer, OnFrame on_frame)
    : name_{std::move(name)},
      device_{std::move(device)},
      simulator_{simulator},
      pacer_{pacer},
      on_frame_{std::move(on_frame)},
      input_{simulator, sim::Phase::nodes, [this] { post_input(); }},
      retry_{simulator, sim::Phase::delivery, [this] { flush(); }} {
    pacer.watch(
        device_->descriptor(), [this] { drain(); },
        [this] {
            if (!outbound_.empty() && !retry_.pending()) flush();
        });
}

void Link::write(const BusFrame& frame) {
    const Stamped entry{simulator_.now(), frame};
    outbound_.insert(
        physical() ? std::ranges::upper_bound(outbound_, entry.priority(), {}, &Stamped::priority)
                   : outbound_.end(),
        entry);
    // An adapter must get each frame as the model starts it, or waiting frames would be reordered
    // by priority.
    if (!retry_.pending() && (physical() || !pacer_.will_flush())) flush();
}

std::string_view Link::cause_of_loss() const {
    if (met_link_down_ > 0) return "the link was down";
    return device_->overflows() > 0 ? "a buffer overflowed, or the adapter did not take them"
                                    : "its transmit queue stayed full";
}

std::string Link::last_error() const { return describe_error_frame(last_error_); }

void Link::drain() {
    // The input may be an adapter's answer that makes room, so a frame that waits is tried again.
    if (physical() && retry_.pending()) retry_.set_no_later_than(present());
    std::array<FrameDevice::Received, FrameDevice::batch_size> batch;
    for (int i = 0; i < most_batches_a_drain; ++i) {
        const std::size_t count = device_->read_batch(batch);
        for (const FrameDevice::Received& received : std::span{batch}.first(count)) take(received);
        if (count < batch.size()) break;
    }
    if (!inbound_.empty()) input_.set(inbound_.front().time);
}

Time Link::present() const { return std::max(simulator_.now(), pacer_.now()); }

// The frame keeps its age, and goes before the later ones of its ID.
void Link::take_back(const BusFrame& frame) {
    const auto last = std::ranges::find(written_.rbegin(), written_.rend(), frame, &Stamped::frame);
    const Stamped entry = last != written_.rend() ? *last : Stamped{simulator_.now(), frame};
    outbound_.insert(std::ranges::lower_bound(outbound_, entry.priority(), {}, &Stamped::priority),
                     entry);
    retry_.set(present() + retry_interval);
}

void Link::take(const FrameDevice::Received& received) {
    if (received.refused) return take_back(received.frame);
    if (received.error_frame) {
        ++error_frames_;
        last_error_ = received.frame.classic();
        if (physical()) on_error_frame_(received.frame);
        return;
    }
    const Time stamp = received.stamp ? pacer_.from_stamp(*received.stamp) : pacer_.now();
    const Time earliest = inbound_.empty() ? simulator_.now() : inbound_.back().time;
    inbound_.push_back({std::max(stamp, earliest), received.frame});
}

void Link::post_input() {
    for (; !inbound_.empty() && inbound_.front().time <= simulator_.now(); inbound_.pop_front()) {
        last_input_ = simulator_.now();
        on_frame_(inbound_.front().frame);
    }
    if (!inbound_.empty()) input_.set(inbound_.front().time);
}

void Link::flush() {
    expired_ += std::erase_if(
        outbound_, [this](const Stamped& each) { return simulator_.now() - each.time > expiry; });
    std::array<BusFrame, FrameDevice::batch_size> batch;
    while (!outbound_.empty()) {
        const std::size_t size = std::min(outbound_.size(), batch.size());
        for (std::size_t i = 0; i < size; ++i) batch[i] = outbound_[i].frame;
        const auto [count, next] = device_->write_batch(std::span{batch}.first(size));
        for (std::size_t i = 0; i < count; ++i) {
            if (physical()) written_.push_back(outbound_.front());
            outbound_.pop_front();
        }
        while (written_.size() > FrameDevice::most_unanswered) written_.pop_front();
        if (next == FrameDevice::WriteResult::queue_full) return retry_.set_after(retry_interval);
        if (next == FrameDevice::WriteResult::link_down) {
            ++met_link_down_;
            outbound_.pop_front();
        }
    }
}

}  // namespace liftbench::bench
