#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace liftbench::sim {

/// A priority queue of any kind of event, earliest first by `timestamp(event)`, which may return
/// anything ordered. Events with equal timestamps leave in the order in which they came.
template <typename Event, typename Timestamp>
class EventQueue {
public:
    explicit EventQueue(Timestamp timestamp = {}) : later_{std::move(timestamp)} {}

    bool empty() const { return heap_.empty(); }
    std::size_t size() const { return heap_.size(); }

    /// The queue must not be empty.
    const Event& top() const { return heap_.front().event; }

    void push(Event event) {
        heap_.push_back({std::move(event), pushed_++});
        std::push_heap(heap_.begin(), heap_.end(), std::cref(later_));
    }

    /// The queue must not be empty.
    Event pop() {
        std::pop_heap(heap_.begin(), heap_.end(), std::cref(later_));
        Event event = std::move(heap_.back().event);
        heap_.pop_back();
        return event;
    }

private:
    struct Entry {
        Event event;
        std::uint64_t sequence;
    };

    struct Later {
        Timestamp timestamp;

        bool operator()(const Entry& a, const Entry& b) const {
            const auto first = std::invoke(timestamp, a.event);
            const auto second = std::invoke(timestamp, b.event);
            return first == second ? a.sequence > b.sequence : second < first;
        }
    };

    std::vector<Entry> heap_;
    std::uint64_t pushed_ = 0;
    Later later_;
};

}  // namespace liftbench::sim
