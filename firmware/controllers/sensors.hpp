#pragma once

// Small views of the plant's messages that several controllers share.

#include <array>
#include <optional>
#include <span>

#include <liftbench/firmware/runtime/runtime.hpp>

namespace liftbench::firmware {

inline bool surely(const Mailbox<bool>& flag) { return flag.value() && flag.fresh(); }
inline bool surely_not(const Mailbox<bool>& flag) { return !flag.value() && flag.fresh(); }

/// The DoorClosed switches of one hallway. Where the car has no door, it counts as closed.
class DoorSwitches {
public:
    DoorSwitches(Runtime& runtime, Hallway hallway);

    /// Both are false while the switches are stale.
    bool closed() const { return !exists_ || (surely(leaves_[0]) && surely(leaves_[1])); }
    bool not_closed() const { return surely_not(leaves_[0]) || surely_not(leaves_[1]); }

private:
    std::array<Mailbox<bool>, 2> leaves_;
    bool exists_;
};

/// The DoorClosed switches of the whole car.
class Doors {
public:
    explicit Doors(Runtime& runtime)
        : doors_{DoorSwitches{runtime, Hallway::front}, DoorSwitches{runtime, Hallway::back}} {}

    const DoorSwitches& operator[](Hallway hallway) const { return doors_[index_of(hallway)]; }
    bool all_closed() const { return doors_[0].closed() && doors_[1].closed(); }
    bool any_not_closed() const { return doors_[0].not_closed() || doors_[1].not_closed(); }

private:
    std::array<DoorSwitches, 2> doors_;
};

/// CarLevelPosition and every AtFloor.
class Hoistway {
public:
    explicit Hoistway(Runtime& runtime);

    const Mailbox<std::int32_t>& position() const { return position_; }
    bool at(Landing landing) const { return surely(zones_[landing.index()]); }
    bool at(Floor floor) const { return at({floor, Hallway::front}) || at({floor, Hallway::back}); }

    /// The floor that the car is at, if it is at one.
    std::optional<Floor> floor() const;

private:
    const Layout& layout_;
    Mailbox<std::int32_t> position_;
    std::span<Mailbox<bool>> zones_;
};

/// The two Level sensors. In a building without levelling the car is always level.
class LevelSensors {
public:
    explicit LevelSensors(Runtime& runtime);

    bool fresh() const { return !used_ || (up_.fresh() && down_.fresh()); }

    /// The way to go to become level, or STOP if the car is level or far from any floor.
    Direction correction() const;
    bool level() const { return fresh() && correction() == Direction::stop; }

private:
    Mailbox<bool> up_;
    Mailbox<bool> down_;
    bool used_;
};

/// CarWeight against the car's capacity.
class Scale {
public:
    explicit Scale(Runtime& runtime)
        : weight_{runtime.network().register_time_triggered(msg::car_weight())},
          capacity_{runtime.config().ratings.capacity_tenth_lb} {}

    const Mailbox<std::uint16_t>& weight() const { return weight_; }
    std::int32_t room_tenth_lb() const { return capacity_ - weight_.value(); }
    bool overloaded() const { return room_tenth_lb() < 0; }
    bool within_capacity_since(Time time) const {
        return weight_.fresh() && weight_.confirmed_since(time) && !overloaded();
    }

private:
    Mailbox<std::uint16_t> weight_;
    std::int32_t capacity_;
};

}  // namespace liftbench::firmware
