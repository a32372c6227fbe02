#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>

#include <liftbench/bench/lift/steps.hpp>
#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::bench {

/// Does to the lift what steps ask, and undoes it. The actions must outlive the run.
class LiftStimuli {
public:
    explicit LiftStimuli(plant::Lift& lift) : lift_{lift} {}

    void apply(const PlantAction& action);
    /// Undoes what `apply` began with the same object, unless the action is over.
    void end(const PlantAction& action);

    /// Whether the action is an obstruction whose door has been closed for all of its time.
    bool kept_out(const PlantAction& action) const;

    /// The scenario has sent this frame, perhaps in a controller's place.
    void sent(FrameId id);
    /// Whether the scenario moves the car by force, or has lately sent a message that a trip
    /// depends on.
    bool hold_car_up() const {
        return latest<step::Force>() != nullptr || lift_.now() <= plays_until_;
    }

private:
    template <typename What>
    const What* latest() const {
        const What* found = nullptr;
        for (const PlantAction* action : under_way_) {
            if (const auto* what = std::any_cast<What>(&action->what)) found = what;
        }
        return found;
    }

    void update(const PlantAction& changed, bool begins);
    void update_obstacles();

    plant::Lift& lift_;
    std::list<const PlantAction*> under_way_;
    /// Obstructions that began at a closed door, with that door's count of openings. One that
    /// ended without going in has no count.
    std::map<const PlantAction*, std::optional<std::uint64_t>> at_closed_door_;
    double pounds_ = 0;
    Time plays_until_ = Time::min();
};

}  // namespace liftbench::bench
