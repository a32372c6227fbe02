#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

#include <liftbench/can_db/core/enum_index.hpp>
#include <liftbench/can_db/core/node_status.hpp>

namespace liftbench {

enum class Direction : std::uint8_t { up, down, stop };
enum class Hallway : std::uint8_t { front, back, both, none };
enum class Side : std::uint8_t { left, right };
enum class Speed : std::uint8_t { stop, level, slow, fast };
enum class DoorCommand : std::uint8_t { stop, open, close, nudge };

inline constexpr auto up_and_down = std::array{Direction::up, Direction::down};
inline constexpr auto front_and_back = std::array{Hallway::front, Hallway::back};
inline constexpr auto left_and_right = std::array{Side::left, Side::right};

/// +1 for up, -1 for down, 0 for stop.
constexpr int sign(Direction direction) {
    if (direction == Direction::stop) return 0;
    return direction == Direction::up ? 1 : -1;
}

/// The direction of a signed distance or velocity.
template <typename Number>
constexpr Direction direction_of(Number number) {
    if (number == 0) return Direction::stop;
    return number > 0 ? Direction::up : Direction::down;
}

constexpr Direction opposite(Direction direction) { return direction_of(-sign(direction)); }

constexpr Hallway opposite(Hallway hallway) {
    return hallway == Hallway::front ? Hallway::back : Hallway::front;
}

/// Whether `hallways`, which may be BOTH or NONE, takes in the one `hallway`.
constexpr bool includes(Hallway hallways, Hallway hallway) {
    return hallways == hallway || hallways == Hallway::both;
}

constexpr Hallway hallways_of(bool front, bool back) {
    if (front) return back ? Hallway::both : Hallway::front;
    return back ? Hallway::back : Hallway::none;
}

/// A floor, counted from 1.
class Floor {
public:
    /// AtFloor has 6 instances a floor, and an instance must fit one byte.
    static constexpr int highest = 42;

    constexpr Floor() = default;
    explicit constexpr Floor(int number) : number_{number} {}

    constexpr int number() const { return number_; }
    constexpr std::size_t index() const { return static_cast<std::size_t>(number_ - 1); }
    constexpr bool valid() const { return number_ >= 1 && number_ <= highest; }
    constexpr Floor next(Direction direction) const { return Floor{number_ + sign(direction)}; }
    constexpr Direction towards(Floor other) const { return direction_of(other.number_ - number_); }

    constexpr auto operator<=>(const Floor&) const = default;

private:
    int number_ = 1;
};

struct Landing {
    Floor floor;
    Hallway hallway = Hallway::front;

    static constexpr std::size_t count = 2 * std::size_t{Floor::highest};
    constexpr std::size_t index() const { return 2 * floor.index() + index_of(hallway); }
    constexpr bool operator==(const Landing&) const = default;
};

/// A call button with its lamp: in the hall for UP and DOWN, in the car for STOP.
struct Button {
    Landing landing;
    Direction direction = Direction::stop;

    static constexpr std::size_t count = 3 * Landing::count;
    constexpr bool in_car() const { return direction == Direction::stop; }
    constexpr std::size_t index() const { return 3 * landing.index() + index_of(direction); }
    constexpr bool operator==(const Button&) const = default;
};

struct DriveCommand {
    Speed speed = Speed::stop;
    Direction direction = Direction::stop;

    /// Direction STOP means speed 0, whatever the speed field says.
    constexpr Speed effective_speed() const {
        return direction == Direction::stop ? Speed::stop : speed;
    }
    constexpr bool operator==(const DriveCommand&) const = default;
};

struct DriveSpeed {
    std::uint16_t speed_mm_s = 0;
    Direction direction = Direction::stop;

    constexpr bool operator==(const DriveSpeed&) const = default;
};

struct DesiredFloor {
    Floor floor;
    Hallway hallway = Hallway::none;
    Direction direction = Direction::stop;  ///< the direction after that stop

    /// The announced direction, for a car at `here`.
    constexpr Direction announced(Floor here) const {
        return floor == here ? direction : here.towards(floor);
    }
    constexpr bool operator==(const DesiredFloor&) const = default;
};

}  // namespace liftbench
