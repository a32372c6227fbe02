#include <liftbench/bench/replay/comparison.hpp>

namespace liftbench::bench::replay {
namespace {

/// Far more samples than a bus carries while they wait to be judged.
constexpr std::size_t most_samples = 500'000;
constexpr std::size_t most_tracks = 50'000;

/// Above this many tracks, as where an ID carries a counter, tracks that have fallen quiet are
/// dropped.
constexpr std::size_t usual_tracks = 1024;

}  // namespace

void Comparison::recorded(const Track::Output& output, Time began) {
    track(output.value.bus_id()).recorded(output, began);
}

bool Comparison::replayed(Track::Output output) {
    if (tracks_.size() >= most_tracks) return false;
    Track& chosen = track(output.value.bus_id());
    if (chosen.size() >= most_samples) return false;
    // The bench does not learn which frames of a process or a board are periodic.
    const MessageInfo* message = messages_.find(output.value.bus_id());
    output.replaceable |= !settings_.exact && (message == nullptr || message->periodic() ||
                                               (message->is_wire() && settings_.wires_on_bus));
    chosen.replayed(output);
    return true;
}

void Comparison::bus_idle(BusIndex bus, Time from, Time until) {
    last_idle_[bus] = until;
    for (auto each = tracks_.lower_bound({bus, 0});
         each != tracks_.end() && each->first.first == bus; ++each)
        each->second.chance(from, until);
}

void Comparison::bus_won(BusIndex bus, Time began, std::uint32_t key) {
    for (auto each = tracks_.lower_bound({bus, 0});
         each != tracks_.end() && each->first < std::pair{bus, key}; ++each)
        each->second.chance(began, began);
}

std::optional<Difference> Comparison::judge(Time settled) {
    std::optional<Difference> found;
    for (auto& [key, each] : tracks_) found = earlier(std::move(found), each.judge(settled));
    if (tracks_.size() > usual_tracks) {
        std::erase_if(tracks_, [&](const auto& entry) {
            return entry.second.quiet_since(settled - 2 * settings_.tolerance - 1s);
        });
    }
    return found;
}

std::optional<Difference> Comparison::close(Time recorded_from, Time replayed_from) {
    std::optional<Difference> found;
    for (auto& [key, each] : tracks_)
        found = earlier(std::move(found), each.close(recorded_from, replayed_from));
    tracks_.clear();
    return found;
}

Track& Comparison::track(BusId id) {
    const std::pair key{id.bus, id.id.arbitration_key()};
    const auto known = tracks_.find(key);
    if (known != tracks_.end()) return known->second;
    const MessageInfo* message = messages_.find(id);
    Track::Rules rules{
        .tolerance = settings_.tolerance,
        .on_bus = message == nullptr || !message->is_wire() || settings_.wires_on_bus,
        .may_skip = !settings_.exact && message != nullptr && message->periodic()};
    if (message != nullptr) {
        rules.sampled = trace_.margins(*message);
        rules.is_node_status = message->sender == MessageInfo::Sender::node_status;
    }
    return tracks_.try_emplace(key, rules, last_idle_[id.bus]).first->second;
}

}  // namespace liftbench::bench::replay
