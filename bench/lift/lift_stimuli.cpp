#include <algorithm>
#include <utility>

#include <liftbench/bench/lift/lift_stimuli.hpp>
#include <liftbench/bench/lift/monitors/dependence.hpp>

namespace liftbench::bench {

void LiftStimuli::apply(const PlantAction& action) {
    if (const auto* slip = std::any_cast<step::Slip>(&action.what))
        return lift_.car().displace(-slip->metres);
    if (const auto* obstacle = std::any_cast<step::Obstruct>(&action.what)) {
        const plant::Door& door = lift_.door(obstacle->hallway);
        if (door.closed()) at_closed_door_[&action] = door.openings();
    }
    under_way_.push_back(&action);
    update(action, true);
}

void LiftStimuli::end(const PlantAction& action) {
    if (under_way_.remove(&action) == 0) return;
    if (kept_out(action)) {
        at_closed_door_[&action].reset();
    } else {
        at_closed_door_.erase(&action);
    }
    update(action, false);
}

bool LiftStimuli::kept_out(const PlantAction& action) const {
    const auto found = at_closed_door_.find(&action);
    if (found == at_closed_door_.end()) return false;
    const Hallway hallway = std::any_cast<const step::Obstruct&>(action.what).hallway;
    return !found->second || found->second == lift_.door(hallway).openings();
}

// Of several loads or forces, the latest counts.
void LiftStimuli::update(const PlantAction& changed, bool begins) {
    if (const auto* press = std::any_cast<step::Press>(&changed.what)) {
        for (const Button button : press->buttons)
            begins ? lift_.panel().press(button) : lift_.panel().release(button);
    } else if (changed.what.type() == typeid(step::Obstruct)) {
        update_obstacles();
    } else if (changed.what.type() == typeid(step::Load)) {
        const auto* load = latest<step::Load>();
        const double pounds = load == nullptr ? 0 : load->pounds;
        const double before = std::exchange(pounds_, pounds);
        if (pounds != before) lift_.add_load(pounds - before);
    } else {
        const auto* force = latest<step::Force>();
        lift_.car().force_velocity(force == nullptr ? std::nullopt
                                                    : std::optional{force->velocity});
    }
}

// Of several obstacles in one doorway, the widest counts.
void LiftStimuli::update_obstacles() {
    for (const Hallway hallway : front_and_back) {
        std::optional<int> widest;
        for (const PlantAction* action : under_way_) {
            const auto* obstacle = std::any_cast<step::Obstruct>(&action->what);
            if (obstacle != nullptr && obstacle->hallway == hallway)
                widest = std::max(widest.value_or(0), obstacle->width);
        }
        lift_.door(hallway).place_obstacle(widest);
    }
}

void LiftStimuli::sent(FrameId id) {
    if (!is_wire(id) && LiftDependence::of_stop().on(id))
        plays_until_ = lift_.now() + lift_.building().service.call_grace;
}

}  // namespace liftbench::bench
