#include <algorithm>

#include <liftbench/can_db/host/message_table.hpp>
#include <liftbench/can_db/host/response_time.hpp>

namespace liftbench {
namespace {

std::optional<std::size_t> node_of(FrameId id, std::span<const NodeIdentity> nodes) {
    const std::optional<ControllerId> controller = controller_of(id);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (controller ? std::ranges::count(nodes[i].controllers, *controller) > 0
                       : type_of(id) == Type::node_status && instance_of(id) == nodes[i].number) {
            return i;
        }
    }
    return std::nullopt;
}

}  // namespace

MessageSet::MessageSet(const Layout& layout, std::span<const NodeIdentity> nodes,
                       std::span<const DeclaredPeriod> declared) {
    std::vector<MessageInfo> wires;
    for (const MessageType& type : catalogue) {
        for (int i = 0; i <= UINT8_MAX; ++i) {
            const auto instance = static_cast<std::uint8_t>(i);
            if (!exists(type.shape, instance, layout)) continue;
            const FrameId id = network_id(type.type, instance);
            const std::optional<std::size_t> node = node_of(id, nodes);
            if (type.sender == Sender::each_node && !node) continue;
            messages_.push_back({id, &type, period_of(id, declared), node});
            if (type.wire != Wire::none) wires.push_back({wire_id(id), &type, on_events, node});
        }
    }
    network_count_ = messages_.size();
    messages_.insert(messages_.end(), wires.begin(), wires.end());
    rows_.assign(messages_.back().id.number() + 1, no_row);
    for (const MessageInfo& message : messages_) {
        rows_[message.id.number()] = static_cast<std::uint16_t>(row(message));
    }
}

PeriodicMessage timing_of(const MessageInfo& message) {
    const Duration period = message.period == on_events ? message.type->period : message.period;
    return {.id = message.id,
            .length = message.type->length(),
            .period = period == on_events || is_wire(message.id) ? never : period,
            .per_period = message.type->on_change ? 2 : 1};
}

std::vector<std::optional<Duration>> MessageSet::response_times(std::uint32_t bitrate) const {
    std::vector<PeriodicMessage> set;
    for (const MessageInfo& message : network()) set.push_back(timing_of(message));
    return liftbench::response_times(set, bitrate);
}

}  // namespace liftbench
