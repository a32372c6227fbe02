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

    void put_next(const MessageInfo& message, BusFrame& frame) const {
        put_counter(message, message.protection, frame, next_[messages_.row(message)]);
    }

    /// The next frame follows this one's count.
    void sent(const MessageInfo& message, const BusFrame& frame) {
        if (const auto count = counter_in(message, message.protection, frame))
            next_[messages_.row(message)] =
                message.protection.counter.value_or(Counter{}).after(*count);
    }

    void restart(const MessageInfo& message) { next_[messages_.row(message)] = 0; }

private:
    const MessageSet& messages_;
    std::vector<std::uint64_t> next_;  // by row
};

}  // namespace liftbench::bench
