#pragma once

#include <cstdint>
#include <optional>

#include <liftbench/bench/rig/grace.hpp>
#include <liftbench/can_db/core/catalogue.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench {

/// What firmware may need in order to keep each of the lift's service rules.
class LiftDependence final : public Dependence {
public:
    static LiftDependence of_stop();
    static LiftDependence of_speed();
    static LiftDependence of_opening(Landing landing);
    static LiftDependence of_nudging(Hallway hallway);
    static LiftDependence of_lantern(Hallway hallway);
    static LiftDependence of_indicator();
    static LiftDependence of_lighting(Button button);
    static LiftDependence of_darkening(Button button);
    static LiftDependence of_serving(Button button, bool car_is_there);

    /// What a call needs in order to be known at all.
    static LiftDependence of_knowing(Button button);

    /// What a controller that has just started may want to hear before it first speaks.
    static LiftDependence of_starting(const MessageInfo& message);

    /// What the echo of the speed needs. A drive may withhold a speed that the car's place
    /// contradicts.
    static LiftDependence of_echoing_speed();

    /// Adds this button and its lamp.
    LiftDependence& own(Button button);

    bool on(FrameId id) const override;

private:
    using Types = std::uint64_t;  // a bit for each type of message

    explicit LiftDependence(Types anywhere) : anywhere_{anywhere} {}
    LiftDependence& near(Types types, Landing landing);

    Types anywhere_;
    Types near_ = 0;  // types that count only at `landing_`, or for a door of its hallway
    Landing landing_;
    std::optional<Button> button_;
};

}  // namespace liftbench::bench
