#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench {

/// Gives one message's frames their counter and checksum. While the rest of a frame stays the same,
/// the results come round with the counter, so they are kept.
class SealedFrames {
public:
    void complete(const MessageInfo& message, BusFrame& frame, std::uint64_t count) {
        constexpr std::size_t kept = 16;
        if (entries_.empty()) entries_.resize(kept);
        if (!frame.has_data_of(bare_)) {
            bare_ = frame;
            ++era_;
        }
        Entry& entry = entries_[count % kept];
        if (entry.era != era_ || entry.count != count) {
            entry = {frame, count, era_};
            put_counter(message, message.protection, entry.frame, count);
            seal(message, message.protection, entry.frame);
        }
        frame.data = entry.frame.data;
        latest_ = count % kept;
    }

    /// The count of a frame that equals the one last completed, and so has a right checksum.
    std::optional<std::uint64_t> count_of(const BusFrame& frame) const {
        if (entries_.empty() || !frame.has_data_of(entries_[latest_].frame)) return std::nullopt;
        return entries_[latest_].count;
    }

private:
    struct Entry {
        BusFrame frame;
        std::uint64_t count = 0;
        std::uint64_t era = 0;
    };

    std::vector<Entry> entries_;
    BusFrame bare_;
    std::uint64_t era_ = 1;
    std::size_t latest_ = 0;
};

}  // namespace liftbench::bench
