#pragma once

#include <cstdint>
#include <optional>

#include <liftbench/can_db/host/message_table.hpp>

namespace liftbench::bench {

/// The messages and parts that firmware may need in order to keep one service rule. Only harm to
/// one of them excuses a breach.
class Dependence {
public:
    static Dependence of_stop();
    static Dependence of_speed();
    static Dependence of_opening(Landing landing);
    static Dependence of_nudging(Hallway hallway);
    static Dependence of_lantern(Hallway hallway);
    static Dependence of_indicator();
    static Dependence of_lighting(Button button);
    static Dependence of_darkening(Button button);
    static Dependence of_serving(Button button, bool car_is_there);

    /// What a call needs in order to be known at all.
    static Dependence of_knowing(Button button);

    /// What a controller that has just started may want to hear before it first speaks.
    static Dependence of_starting(const MessageInfo& message);

    /// A drive may withhold a speed that the car's place contradicts.
    static Dependence of_echoing_speed();

    /// Adds this button and its lamp.
    Dependence& own(Button button);

    /// For a message or its wire.
    bool on(FrameId id) const;

private:
    using Types = std::uint64_t;  // a bit for each

    explicit Dependence(Types anywhere) : anywhere_{anywhere} {}
    Dependence& near(Types types, Landing landing);

    Types anywhere_;
    Types near_ = 0;  // only those of `landing_`, or for a door of its hallway
    Landing landing_;
    std::optional<Button> button_;
};

}  // namespace liftbench::bench
