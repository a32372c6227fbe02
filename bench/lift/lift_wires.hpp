#pragma once

#include <liftbench/bench/rig/wires.hpp>
#include <liftbench/plant/lift/lift.hpp>
#include <liftbench/plant/lift/listener.hpp>

namespace liftbench::bench {

/// Publishes the wires from the lift as they change, and DriveSpeed all the time while the car
/// moves.
class LiftWires final : private plant::LiftListener {
public:
    LiftWires(plant::Lift& lift, Wires& wires)
        : lift_{lift},
          wires_{wires},
          speed_alarm_{lift.simulator(), sim::Phase::plant, [this] { sample_speed(); }} {
        lift.listen(*this);
    }

private:
    void car_moved() override {
        if (!lift_.car().moving() || !speed_alarm_.pending()) sample_speed();
    }
    void load_changed() override { wires_.publish(msg::car_weight_alarm().wire().id); }
    void button_changed(Button button) override { wires_.publish(msg::call(button).wire().id); }

    void sample_speed() {
        const bool moving = lift_.car().moving();
        wires_.publish(speed_id_, moving);
        speed_alarm_.set(moving ? lift_.now() + speed_refresh_period : never);
    }

    plant::Lift& lift_;
    Wires& wires_;
    FrameId speed_id_ = msg::drive_speed().wire().id;
    sim::Alarm speed_alarm_;
};

}  // namespace liftbench::bench
