#pragma once

#include <memory>

#include <liftbench/can_db/core/values.hpp>
#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::plant {

/// Reads the lift's channels as calls: one for each change, at its exact time and after it has
/// happened. Listeners are called in the order in which they subscribed.
class LiftListener {
public:
    void subscribe(sim::Channels& channels);

    /// The car passed a watched position or speed, or began a new stretch of motion.
    virtual void car_moved() {}

    /// A trip is motion faster than Level or further than the door zone; levelling is not a trip.
    virtual void trip_started(Direction /*direction*/) {}
    virtual void trip_ended() {}

    /// The Drive wire changed, or was put to rest.
    virtual void drive_commanded() {}
    virtual void brake_engaged() {}
    virtual void load_changed() {}

    /// A door went from closed to not closed, and back.
    virtual void door_opened(Hallway /*hallway*/) {}
    virtual void door_shut(Hallway /*hallway*/) {}

    /// A leaf's switch, contact with a person, or DoorMotor wire changed.
    virtual void leaf_changed(Hallway /*hallway*/, Side /*side*/) {}

    virtual void button_changed(Button /*button*/) {}
    virtual void lamp_changed(Button /*button*/) {}
    virtual void lantern_changed(Direction /*direction*/) {}
    virtual void indicator_changed() {}

protected:
    LiftListener();
    ~LiftListener();

private:
    struct Subscriptions;
    std::unique_ptr<Subscriptions> subscriptions_;
};

}  // namespace liftbench::plant
