#pragma once

#include <cstdint>
#include <optional>

#include <liftbench/plant/lift/lift.hpp>
#include <liftbench/plant/people/trip.hpp>
#include <liftbench/plant/sim/mover.hpp>

namespace liftbench::plant {

class Crowd;

/// A place in the order in which people line up at a doorway. The lowest goes first.
using Ticket = std::uint64_t;

/// Drawn once for each person.
struct Traits {
    int width = 0;
    Duration press{};
    Duration crossing{};
    Duration backing_out{};
    int missed_openings = 0;
    Direction direction = Direction::up;  ///< the direction of the hall button that they press
};

/// One person, from arriving to stepping out at the destination. People know only what they see,
/// and see it only when they look: at the doors and at their lamp, each on a rhythm of their own.
/// Looks that could show nothing new are skipped; the crowd wakes a person when that changes.
class Passenger final : public sim::Mover {
public:
    Passenger(Crowd& crowd, Lift& lift, std::size_t number, const Trip& trip, const Traits& traits);
    Passenger(const Passenger&) = delete;
    Passenger& operator=(const Passenger&) = delete;

    std::size_t number() const { return number_; }
    const Trip& trip() const { return trip_; }
    bool in_car() const { return in_car_; }
    double satisfaction() const { return satisfaction_; }

    /// The landing where they wait, or where they came in.
    Landing landing() const { return landing_; }
    Button button() const;

    /// Something that the person can see has changed, so their next looks must happen.
    void wake();
    void door_opened(Hallway hallway);
    void door_shut(Hallway hallway);
    void car_left(Direction direction);
    void indicator_moved(Floor from, Floor to);
    void go_to_end_of_line();

    /// Reactions to the overload alarm. `send_out` is for the last person in, and `stand_back` for
    /// those who wait at an open door.
    void send_out();
    void stand_back();

    // What the doorway uses.
    Ticket ticket() const { return ticket_; }
    int width() const { return traits_.width; }
    std::optional<Duration> work_time(const sim::Station& station) override;
    void back_out();
    bool backing_out() const { return backing_out_; }
    void left_doorway();

private:
    enum class StepOutReason : std::uint8_t { none, overload, wrong_lantern };

    void look_at_door();
    void look_from_hall();
    void look_from_car();
    void watch_lantern();
    std::optional<Hallway> way_out() const;
    void see_door_shut();
    void look_at_lamp();
    void release_button();
    void forget_presses() { hall_presses_ = car_presses_ = 0; }
    Time next_look(Time rhythm_start, Duration period) const;

    void queue_at(std::optional<Hallway> hallway);
    void try_crossing();
    bool crossing() const;
    void enter();
    void leave(Hallway hallway);
    bool ignores_lanterns() const { return misses_ > traits_.missed_openings; }
    bool same_floor() const { return landing_.floor == trip_.to.floor; }

    Crowd& crowd_;
    Lift& lift_;
    const PeopleSettings& habits_;
    std::size_t number_;
    Trip trip_;
    Traits traits_;
    Time arrived_;

    Landing landing_;
    bool in_car_;
    Ticket ticket_;
    std::optional<Hallway> line_;
    bool backing_out_ = false;
    double satisfaction_ = 1;

    // The person's state in the hall.
    bool saw_opening_ = false;
    bool turned_away_ = false;  // the last lantern that they saw at this opening was the wrong one
    bool standing_back_ = false;
    Time stand_back_until_{0};
    int misses_ = 0;
    bool gave_up_ = false;

    // The person's state in the car.
    StepOutReason step_out_reason_ = StepOutReason::none;
    Direction expected_ = Direction::stop;
    bool watching_lantern_ = false;
    bool leaving_at_destination_ = false;

    Time lamp_rhythm_;  // they look at the lamp then, and every period after
    std::optional<Button> held_;
    int hall_presses_ = 0;
    int car_presses_ = 0;

    sim::Alarm door_look_;
    sim::Alarm lamp_look_;
    sim::Alarm release_;
};

}  // namespace liftbench::plant
