#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <liftbench/bench/rig/plant.hpp>
#include <liftbench/bench/user_plant/dynamics.hpp>

namespace liftbench::bench {

/// What a step `set` does to a user's plant, as the `what` of a PlantAction.
struct InputChange {
    std::vector<std::pair<std::size_t, double>> values;  ///< each input's place, and its new value
    Duration ramp{0};
    bool stays = true;  ///< if not, the earlier values return when the action ends
};

/// A recorded value of one signal. It holds until the next.
struct PlantSample {
    std::size_t place = 0;
    double value = 0;

    PlantEvent event() const { return {0, {static_cast<double>(place), value}}; }
    static PlantSample in(const PlantEvent& event) {
        return {static_cast<std::size_t>(event.values[0]), event.values[1]};
    }
};

/// An FMU or a plant library as it runs. Its time is the scenario's, so it stands still until the
/// clock starts. If it fails or gives what is no number, the run is invalid. `file` must outlive
/// it.
std::unique_ptr<Plant> make_user_plant(const PlantFile& file, sim::Simulator& simulator);

}  // namespace liftbench::bench
