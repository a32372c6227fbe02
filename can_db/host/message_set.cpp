#include <algorithm>
#include <functional>
#include <stdexcept>

#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench {

const dbc::Signal* MessageInfo::out_of_range(dbc::Bytes data) const {
    for (const dbc::Signal& signal : signals) {
        const std::int64_t raw = dbc::raw_value(signal, data);
        if (raw < signal.least || raw > signal.most) return &signal;
    }
    return nullptr;
}

PeriodicMessage MessageInfo::timing() const {
    const Duration every = period == on_events ? usual_period : period;
    return {.id = id,
            .length = static_cast<std::uint8_t>(length),
            .period = every == on_events || is_wire() ? never : every,
            .per_period = on_change ? 2 : 1};
}

MessageSet::MessageSet(std::vector<MessageInfo> messages, Wording wording)
    : messages_{std::move(messages)}, wording_{wording} {
    constexpr std::uint32_t low_ids = 0x20000;
    if (messages_.size() >= no_row) throw std::length_error{"a message set holds 65,534 messages"};
    const auto wires = std::ranges::stable_partition(messages_, std::not_fn(&MessageInfo::is_wire));
    network_count_ = messages_.size() - wires.size();
    for (const MessageInfo& message : messages_) {
        const auto place = static_cast<std::uint16_t>(row(message));
        const std::uint32_t offset = message.id.raw() - FrameId::extended(0).raw();
        if (offset >= low_ids) {
            other_rows_[message.id.raw()] = place;
            continue;
        }
        if (offset >= low_rows_.size()) low_rows_.resize(offset + 1, no_row);
        low_rows_[offset] = place;
    }
}

std::size_t MessageSet::other_row(FrameId id) const {
    const auto found = other_rows_.find(id.raw());
    return found == other_rows_.end() ? no_row : found->second;
}

std::string MessageSet::name_of(FrameId id) const {
    const MessageInfo* message = find(id);
    return message == nullptr ? hex_id(id) : message->name;
}

std::vector<std::optional<Duration>> MessageSet::response_times(std::uint32_t bitrate) const {
    std::vector<PeriodicMessage> set;
    for (const MessageInfo& message : network()) set.push_back(message.timing());
    return liftbench::response_times(set, bitrate);
}

}  // namespace liftbench
