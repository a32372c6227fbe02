#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include <liftbench/bench/bus/id_set.hpp>
#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

struct Delay {
    IdSet ids;
    Duration by{0};
    std::uint64_t held = 0;  ///< the frames held so far
};

/// Holds frames back before they arbitrate. Each sender's ID has a queue, which hands its frames
/// back in order and one at a time, so none is replaced and a backlog cannot fill a queue.
class DelayLine {
public:
    /// A minute of a full bus at 500 kbit/s. Frames beyond it are lost, and counted.
    static constexpr std::size_t capacity = 400'000;

    explicit DelayLine(sim::Simulator& simulator);

    void begin(Delay& delay) { delays_.push_back(&delay); }
    void end(const Delay& delay) { std::erase(delays_, &delay); }

    /// True if the frame must wait, for a delay or for the frames ahead of it.
    bool hold(Endpoint& sender, const BusFrame& frame);

    /// A frame has left the bus.
    void sent(Endpoint& sender, FrameId id);
    void forget(const Endpoint& sender);

    bool idle() const { return delays_.empty() && queues_.empty(); }
    std::uint32_t overflowed() const { return overflowed_; }

private:
    struct Held {
        Time due;
        BusFrame frame;
    };
    struct IdQueue {
        std::deque<Held> frames;
        bool awaits_bus = false;
    };
    using Key = std::pair<Endpoint*, std::uint32_t>;
    using IdQueues = std::map<Key, IdQueue>;

    void advance(IdQueues::iterator queue);
    void wake();

    sim::Simulator& simulator_;
    std::vector<Delay*> delays_;
    IdQueues queues_;
    std::multimap<Time, Key> sleepers_;  // queues whose first frame is not due yet
    std::size_t held_ = 0;
    std::uint32_t overflowed_ = 0;
    sim::Alarm alarm_;
};

}  // namespace liftbench::bench
