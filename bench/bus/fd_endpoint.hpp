#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/endpoint.hpp>

namespace liftbench::bench {

/// Queues a classic or an FD frame as the endpoint's own.
inline bool queue_on(Endpoint& endpoint, const BusFrame& frame, Trigger trigger) {
    return frame.fd ? endpoint.queue_fd(frame, trigger) : endpoint.queue(frame.classic(), trigger);
}

/// An endpoint on the host that sends and hears classic and FD frames. Its queue keeps the rules of
/// `SendQueue`, which is for boards too, and so has a fixed size and frames of eight bytes.
class FdEndpoint : public Endpoint {
public:
    /// The queue holds `capacity` frames, and does not allocate once it is made.
    explicit FdEndpoint(BusIndex bus, std::size_t capacity = QueuedEndpoint::capacity);
    FdEndpoint(const FdEndpoint&) = delete;
    FdEndpoint& operator=(const FdEndpoint&) = delete;

    BusIndex bus() const { return bus_index_; }

    std::size_t waiting() const { return waiting_.size(); }

    /// Queues a frame, unless a fault holds it back. False if there is no room.
    bool enqueue(const BusFrame& frame, Trigger trigger);

    /// Discards each frame of which `gone` is true, even in the middle of its send.
    template <typename Predicate>
    void discard(Predicate gone) {
        std::erase_if(waiting_, [&](const Entry& entry) {
            if (!gone(frames_[entry.slot])) return false;
            free_slots_.push_back(entry.slot);
            return true;
        });
        update_bid();
        if (sending_ && gone(on_wire_)) abort();
    }
    void discard_all() {
        discard([](const BusFrame&) { return true; });
    }

    /// From now on frames go in the order of queueing.
    void ignore_priority() { fifo_ = true; }
    void wants_changed();

    void attach(Arbiter& bus) final { bus_ = &bus; }
    bool queue(const Frame& frame, Trigger trigger) final {
        return queue_fd(BusFrame::from(frame, bus_index_), trigger);
    }
    bool queue_fd(const BusFrame& frame, Trigger trigger) final;
    const Frame* offer() const final { return waiting_.empty() ? nullptr : &offer_; }
    const BusFrame* whole_offer() final;
    void send_started() final;
    void send_ended(SendResult result) final;
    void receive(const Frame& frame) final {
        received_.assign_classic(frame);
        received_.bus = bus_index_;
        take(received_);
    }
    void receive_fd(const BusFrame& frame) final { take(frame); }
    SendLosses losses() const final { return losses_; }

protected:
    ~FdEndpoint() = default;

    /// Another endpoint's frame has ended.
    virtual void take(const BusFrame& /*frame*/) {}

    /// The frame is about to go on the wire, which is when a counter can be put in. This is called
    /// again if it has to be repeated.
    virtual void complete(BusFrame& /*frame*/) {}
    virtual void sent(const BusFrame& /*frame*/) {}

private:
    struct Entry {
        std::uint32_t key;
        std::uint32_t slot;
        Trigger trigger;
    };

    std::uint32_t key_of(const BusFrame& frame) const {
        return fifo_ ? 0 : frame.id.arbitration_key();
    }
    bool insert(const BusFrame& frame, Trigger trigger, bool first_of_its_id);
    void count_loss(std::uint32_t& counter, FrameId id);
    void update_bid();
    void abort();

    BusIndex bus_index_;
    std::size_t capacity_;
    Arbiter* bus_ = nullptr;
    std::vector<Entry> waiting_;  // the best last
    std::vector<BusFrame> frames_;
    std::vector<std::uint32_t> free_slots_;
    Frame offer_{.length = ask_for_whole};
    BusFrame received_;  // only ever a classic frame, so the rest of its bytes stay zero
    BusFrame on_wire_;
    Trigger trigger_on_wire_ = Trigger::event;
    bool sending_ = false;
    bool fifo_ = false;
    SendLosses losses_;
};

}  // namespace liftbench::bench
