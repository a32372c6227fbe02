#include <algorithm>
#include <cmath>

#include <liftbench/bench/replay/comparison.hpp>

namespace liftbench::bench::replay {
namespace {

/// Far more samples than a bus carries while they wait to be judged.
constexpr std::size_t most_samples = 500'000;
constexpr std::size_t most_tracks = 50'000;

/// Above this many tracks, as where an ID carries a counter, tracks that have fallen quiet are
/// dropped.
constexpr std::size_t usual_tracks = 1024;

/// A value that is off by little may be rounded to the user's next step.
void add_rounding(const MessageInfo& message, Track::Sampled& margins) {
    for (const FieldLink& link : message.links) {
        if (!link.choices.empty() || std::abs(link.scale) <= 1) continue;
        const auto step = static_cast<int>(std::min(std::ceil(std::abs(link.scale)), 1e6));
        margins.slack += step;
        margins.error += step;
    }
}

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
    output.replaceable |=
        !settings_.exact &&
        (message == nullptr || message->periodic() ||
         (message->is_wire() && (settings_.wires_on_bus || message->is_mapped())));
    chosen.replayed(output);
    return true;
}

void Comparison::bus_idle(BusIndex bus, Time from, Time until) {
    last_idle_[bus] = until;
    for (auto each = tracks_.lower_bound({bus, 0, 0});
         each != tracks_.end() && std::get<0>(each->first) == bus; ++each)
        each->second.chance(from, until);
}

void Comparison::bus_won(BusIndex bus, Time began, std::uint32_t key) {
    for (auto each = tracks_.lower_bound({bus, 0, 0});
         each != tracks_.end() && each->first < std::tuple{bus, key, 0U}; ++each)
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
    const MessageInfo* message = messages_.find(id);
    const bool is_mapped = message != nullptr && message->is_mapped();
    const BusId on_bus = is_mapped ? message->carrier : id;
    const std::tuple key{on_bus.bus, on_bus.id.arbitration_key(), id.id.raw()};
    const auto known = tracks_.find(key);
    if (known != tracks_.end()) return known->second;
    Track::Rules rules{
        .tolerance = settings_.tolerance,
        .on_bus = message == nullptr || !message->is_wire() || settings_.wires_on_bus || is_mapped,
        .may_skip = !settings_.exact && message != nullptr && messages_.find(on_bus)->periodic()};
    if (message != nullptr) {
        rules.sampled = trace_.margins(*message);
        if (rules.sampled && is_mapped) add_rounding(*message, *rules.sampled);
        rules.is_node_status = message->sender == MessageInfo::Sender::node_status;
    }
    return tracks_.try_emplace(key, rules, last_idle_[on_bus.bus]).first->second;
}

}  // namespace liftbench::bench::replay
