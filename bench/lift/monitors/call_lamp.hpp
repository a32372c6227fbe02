#pragma once

#include <vector>

#include <liftbench/bench/lift/monitors/condition_timer.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/plant/lift/lift.hpp>

namespace liftbench::bench {

/// The monitor `call-lamp`: a press lights its lamp, which goes dark when, and only when, the call
/// is served.
class CallLampRule final : private plant::LiftListener {
public:
    CallLampRule(plant::Lift& lift, Findings& findings);

private:
    struct Lamp {
        Button button;
        ConditionTimer lit;
        ConditionTimer door_open;
        ConditionTimer
            served;  ///< the door is not closed, and for a hall call the opposite lantern is dark
        /// As `served`, and the opposite lantern is not merely at rest.
        ConditionTimer surely_served;
        Time unanswered_press = never;
        bool overdue = false;
    };

    void button_changed(Button button) override;
    void lamp_changed(Button button) override;
    void door_opened(Hallway /*hallway*/) override { follow_doors(); }
    void door_shut(Hallway /*hallway*/) override { follow_doors(); }
    void lantern_changed(Direction /*direction*/) override { follow_doors(); }

    Lamp& lamp_of(Button button) { return lamps_[places_[button.index()]]; }
    void follow_doors();
    Time light_by(const Lamp& lamp) const;
    Time dark_by(const Lamp& lamp) const;
    void check_deadlines();

    plant::Lift& lift_;
    const plant::ServiceSettings& rules_;
    Findings& findings_;
    std::vector<Lamp> lamps_;
    std::vector<std::size_t> places_;
    sim::Alarm alarm_;
};

}  // namespace liftbench::bench
