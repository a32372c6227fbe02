#pragma once

#include <functional>
#include <optional>

#include <liftbench/bench/lift/lift_records.hpp>
#include <liftbench/plant/lift/listener.hpp>
#include <liftbench/plant/sim/channels/subscription.hpp>

namespace liftbench::bench {

/// Passes on what a recording holds of the lift, as it happens.
class LiftRecorder final : private plant::LiftListener {
public:
    LiftRecorder(plant::Lift& lift, std::function<void(const PlantEvent&)> write);

    /// Writes the lift's state, if that has changed.
    void sample();

private:
    void car_moved() override { sample(); }
    void brake_engaged() override { sample(); }
    void load_changed() override { sample(); }
    void leaf_changed(Hallway /*hallway*/, Side /*side*/) override { sample(); }
    void passenger_moved(const plant::PassengerState& person);

    const plant::Lift& lift_;
    std::function<void(const PlantEvent&)> write_;
    std::optional<PlantEvent> last_sample_;
    std::size_t arrivals_ = 0;
    sim::Subscription<plant::PassengerState> passengers_;
};

/// The door leaves' positions in percent of the doorway: front left, front right, back left, back
/// right.
std::array<double, 4> leaf_positions(const plant::Lift& lift);

}  // namespace liftbench::bench
