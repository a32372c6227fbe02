#pragma once

#include <cstdint>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench {

/// The counter of each message that the bench sends. Simulated nodes and steps share them, so a
/// receiver sees one sequence.
class MessageCounters {
public:
    explicit MessageCounters(const MessageSet& messages)
        : messages_{messages}, next_(messages.network_size()) {}

    std::uint64_t next(const MessageInfo& message) const { return next_[messages_.row(message)]; }

    void put_next(const MessageInfo& message, BusFrame& frame) const {
        put_counter(message, message.protection, frame, next(message));
    }

    /// The next frame follows this one's count.
    void sent(const MessageInfo& message, const BusFrame& frame) {
        if (const auto count = counter_in(message, message.protection, frame))
            sent(message, *count);
    }
    void sent(const MessageInfo& message, std::uint64_t count) {
        const std::optional<Counter>& counter = message.protection.counter;
        if (counter) next_[messages_.row(message)] = counter->after(count);
    }

    void restart(const MessageInfo& message) { next_[messages_.row(message)] = 0; }

private:
    const MessageSet& messages_;
    std::vector<std::uint64_t> next_;  // by row
};

}  // namespace liftbench::bench
