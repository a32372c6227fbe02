#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <liftbench/bench/lift/monitors/dependence.hpp>
#include <liftbench/bench/lift/monitors/lift_description.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::bench {

/// `call-served`: a door opens for each press in bounded time.
class CallServiceRule final : private plant::LiftListener {
public:
    /// Says whether the scenario holds the car up, or plays a controller.
    using HeldUp = std::function<bool()>;

    CallServiceRule(plant::Lift& lift, const LiftDescription& description, Findings& findings,
                    HeldUp held_up);

    /// Must be called ten times a second.
    void tick();

private:
    struct Call {
        Button button;
        Time pressed;
        Duration waited{0};  ///< without the pauses
        Duration allowed{0};
        /// How often each other button has counted.
        std::array<std::uint8_t, Button::count> others{};
        bool opened = false;
        bool paused = false;
        bool reported = false;
    };

    void button_changed(Button button) override;
    void door_opened(Hallway hallway) override;
    void door_shut(Hallway hallway) override;
    void leaf_changed(Hallway hallway, Side side) override;

    void count_other(Call& call, Button other) const;
    void allow_all(Duration more);
    bool car_is_held() const;
    LiftDependence dependence_of(const Call& call) const;
    Duration errand() const;
    void report(Call& call);

    plant::Lift& lift_;
    const LiftDescription& description_;
    Findings& findings_;
    HeldUp held_up_;
    Duration errand_;  // without injected delays
    Duration stop_;
    Time last_tick_;
    std::vector<Call> calls_;
    std::vector<Button> held_;
    std::array<bool, 2> reversing_{};  // by hallway
};

}  // namespace liftbench::bench
