#include <algorithm>

#include <liftbench/bench/replay/mapped_outputs.hpp>

namespace liftbench::bench::replay {

MappedOutputs::MappedOutputs(const MessageSet& messages, const WireTrace& trace, std::size_t node,
                             bool through_map)
    : messages_{messages}, trace_{trace}, through_map_{through_map} {
    for (const MessageInfo& carrier : messages.network()) {
        if (through_map && carrier.is_carrier() && carrier.node == node)
            packers_.emplace_back(messages, carrier);
    }
}

FramePacker* MappedOutputs::packer_of(const MessageInfo* message) {
    const auto found = std::ranges::find_if(packers_, [&](const FramePacker& each) {
        return message != nullptr && each.carrier().id == message->carrier;
    });
    return found == packers_.end() ? nullptr : &*found;
}

bool MappedOutputs::write(const Frame& value, Trigger trigger, Time now) {
    const MessageInfo* message = messages_.find(value.id);
    if (packers_.empty() || message == nullptr || value.length != message->length) return false;
    if (const MessageInfo* echo = echo_of(messages_, *message)) {
        if (FramePacker* packer = packer_of(echo))
            packer->write(*echo, {echo->id, value.length, value.data}, trigger, now);
    }
    FramePacker* packer = packer_of(message);
    if (packer != nullptr) packer->write(*message, value, trigger, now);
    return packer != nullptr;
}

Time MappedOutputs::due() const {
    Time first = never;
    for (const FramePacker& packer : packers_) first = std::min(first, packer.due());
    return first;
}

void MappedOutputs::take_due(Time now, const std::function<void(const BusFrame&, Trigger)>& send) {
    for (FramePacker& packer : packers_) {
        if (const std::optional<Trigger> trigger = packer.take(now)) send(packer.frame(), *trigger);
    }
}

void MappedOutputs::reset() {
    for (FramePacker& packer : packers_) packer = {messages_, packer.carrier()};
}

std::vector<BusFrame> MappedOutputs::parts_of(const BusFrame& frame) const {
    const MessageInfo* carrier = messages_.find(frame.bus_id());
    if (carrier == nullptr || !carrier->is_carrier() || frame.length != carrier->length)
        return {frame};
    const auto has_margins = [&](std::size_t row) {
        return trace_.margins(messages_.all()[row]).has_value();
    };
    if (!through_map_ && std::ranges::none_of(carrier->carried, has_margins)) return {frame};
    std::vector<BusFrame> parts;
    for (const std::size_t row : carrier->carried) {
        const MessageInfo& message = messages_.all()[row];
        parts.push_back(BusFrame::from(unpack(message, *carrier, frame), message.bus_id().bus));
    }
    return parts;
}

std::vector<BusFrame> MappedOutputs::confirmations_of(const BusFrame& frame) const {
    const auto packer = std::ranges::find(
        packers_, frame.id, [](const FramePacker& each) { return each.carrier().id; });
    if (packer == packers_.end()) return {frame};
    std::vector<BusFrame> confirmed;
    for (const BusFrame& part : parts_of(frame)) {
        const MessageInfo& message = *messages_.find(part.bus_id());
        if (message.is_mapped() && packer->confirms(message.place_in_carrier))
            confirmed.push_back(BusFrame::from(part.classic()));
    }
    return confirmed;
}

}  // namespace liftbench::bench::replay
