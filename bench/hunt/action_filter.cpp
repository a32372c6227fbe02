#include <algorithm>
#include <utility>

#include <liftbench/bench/hunt/action_filter.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;

/// More calls that nobody made could keep the car from its passengers for too long.
constexpr int most_lamps_for_a_press = 6;

/// In percent, beyond closed. A weight that is sent before such a gap shuts arrives before that
/// too.
constexpr double least_gap = 6;

constexpr Duration recovery_time = 2s;

Time end_of(const Action& action) {
    return action.length == never ? never : action.time + action.length;
}

}  // namespace

void ActionFilter::follow(const Progress& progress) {
    people_ = progress.passengers - progress.delivered;
    if (std::exchange(delivered_, progress.delivered) != delivered_ || people_ == 0)
        served_at_ = progress.time;
}

bool ActionFilter::doorway_open() const {
    return std::ranges::any_of(front_and_back, [&](Hallway hallway) {
        return lift_.door(hallway).gap() >= 2 * lift_.building().doors.closed_at + least_gap;
    });
}

bool ActionFilter::allows(const Action& action) const {
    const EnvelopeEntry& allowance = envelope_.entries[action.allowance];
    const plant::Building& building = lift_.building();
    if (allowance.is_person()) return true;
    // All else hinders the service, which must have time to deliver before it counts as stalled.
    if (action.time - served_at_ > building.service.stall / 5 || !has_room_for(action))
        return false;
    switch (allowance.kind) {
    case Kind::press: return tracker_.lamps_lit() < most_lamps_for_a_press;
    case Kind::obstruct: {
        // It must fit the gap, and hold the door further open than its switches call closed.
        const plant::Door& door = lift_.door(allowance.parts[action.part].landing.hallway);
        return door.gap() >= action.amount && action.amount >= 2 * (building.doors.closed_at + 1);
    }
    case Kind::load: return doorway_open() && lift_.car().level() && !laden_;
    case Kind::slip: return doorway_open() && lift_.car().level() && !lift_.car().moving();
    default: return true;
    }
}

bool ActionFilter::has_room_for(const Action& action) const {
    const EnvelopeEntry& allowance = envelope_.entries[action.allowance];
    int failures = 0;
    for (const Action& other : active_) {
        if (end_of(other) < action.time) continue;
        const EnvelopeEntry& its = envelope_.entries[other.allowance];
        failures += its.is_failure ? 1 : 0;
        // Delays add up, and so do the drifts and the lateness of one node.
        if (its.kind == Kind::delay && allowance.kind == Kind::delay) return false;
        if (other.allowance == action.allowance && other.part == action.part &&
            other.groups == action.groups)
            return false;
    }
    if (!allowance.is_failure) return true;
    if (failures > 0) return failures < envelope_.failures_at_once;
    return !failures_end_ || action.time - *failures_end_ >= envelope_.failures_apart;
}

void ActionFilter::note(const Action& action) {
    const EnvelopeEntry& allowance = envelope_.entries[action.allowance];
    if (allowance.is_person()) {
        ++people_;
        return;
    }
    active_.push_back(action);
    if (allowance.is_failure)
        failures_end_ = std::max(failures_end_.value_or(Time{0}), end_of(action));
}

Moments ActionFilter::settle(Time now) {
    std::erase_if(active_, [&](const Action& action) { return end_of(action) < now; });
    if (!failures_end_ || now - *failures_end_ > recovery_time) return 0;
    return set_of(now < *failures_end_ ? Moment::failure : Moment::recovery);
}

}  // namespace liftbench::bench::hunt
