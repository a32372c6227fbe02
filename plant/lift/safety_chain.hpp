#pragma once

#include <array>
#include <string>
#include <string_view>

#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::plant {

/// Watches the lift's true state and its wires, and sets the emergency brake at the first unsafe
/// thing that it sees. Only that first trip is published: what follows is its consequence.
class SafetyChain final : private LiftListener {
public:
    explicit SafetyChain(Lift& lift);

    /// Another sender's EmergencyBrake frame was true.
    void brake_commanded();

private:
    void car_moved() override { check_state(); }
    void load_changed() override { check_state(); }
    void door_opened(Hallway /*hallway*/) override { check_state(); }
    void drive_commanded() override;
    void leaf_changed(Hallway hallway, Side side) override;

    void check_state();
    void check_sequence(DriveCommand command);
    void check_reversals();
    void trip(std::string_view monitor, const std::string& detail, std::string_view cause = {});

    struct LeafWatch {
        bool in_contact = false;
        bool owed = false;  ///< a reversal has not been answered by this leaf
        Time deadline = never;
    };

    Lift& lift_;
    const Building& building_;
    sim::WriteToken<SafetyTrip> trips_;
    std::array<std::array<LeafWatch, 2>, 2> leaves_{};
    sim::Alarm reversal_alarm_;
};

}  // namespace liftbench::plant
