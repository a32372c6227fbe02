#pragma once

#include <vector>

#include <liftbench/can_db/core/values.hpp>

namespace liftbench::plant {

/// Told of each change in the lift, at its exact time and after it has happened.
class LiftListener {
public:
    /// The car passed a watched position or speed, or began a new stretch of motion.
    virtual void car_moved() {}

    /// A trip is motion faster than Level or further than the door zone; levelling is none.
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
    ~LiftListener() = default;
};

/// Tells every listener, in the order in which they were added.
class LiftEvents {
public:
    void add(LiftListener& listener) { listeners_.push_back(&listener); }

    template <typename... Args>
    void tell(void (LiftListener::*event)(Args...), Args... args) const {
        for (LiftListener* listener : listeners_) (listener->*event)(args...);
    }

private:
    std::vector<LiftListener*> listeners_;
};

}  // namespace liftbench::plant
