#include <algorithm>

#include <fmt/format.h>

#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench {

void Reassembler::end() {
    while (!open_.empty()) give_up(open_.begin()->first, "the input ends");
}

Transfer& Reassembler::begin(Key key, Transfer::Protocol protocol, const LogFrame& frame,
                             FrameId id, std::size_t length) {
    give_up(key, "another begins");
    if (open_.size() == most_open) {
        const auto oldest = std::ranges::min_element(
            open_, {}, [](const auto& each) { return each.second.head.time; });
        give_up(oldest->first, fmt::format("more than {} are under way", most_open));
    }
    return open_[key] = {
               protocol, {{.id = id}, frame.time, frame.channel, frame.timed, frame.sent}, length};
}

Transfer* Reassembler::find(Key key) {
    const auto found = open_.find(key);
    return found == open_.end() ? nullptr : &found->second;
}

void Reassembler::add(Key key, const LogFrame& frame, std::span<const std::uint8_t> bytes) {
    Transfer& transfer = open_.at(key);
    transfer.head.time = frame.time;
    ++transfer.frames;
    bytes = bytes.first(std::min(bytes.size(), transfer.length - transfer.data.size()));
    transfer.data.insert(transfer.data.end(), bytes.begin(), bytes.end());
    if (transfer.data.size() == transfer.length) listener_.on_whole(open_.extract(key).mapped());
}

void Reassembler::give_up(Key key, std::string_view cause) {
    if (const auto entry = open_.extract(key)) listener_.on_broken(entry.mapped(), cause);
}

}  // namespace liftbench
