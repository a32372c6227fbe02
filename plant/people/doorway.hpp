#pragma once

#include <liftbench/plant/lift/door.hpp>
#include <liftbench/plant/people/passenger.hpp>
#include <liftbench/plant/sim/station.hpp>

namespace liftbench::plant {

/// A station whose work is a crossing. One person at a time; leaving goes before boarding, and
/// otherwise the lowest ticket is served first.
class Doorway final : private sim::StationProcess {
public:
    Doorway(sim::Simulator& simulator, Door& door);

    void join_line(Passenger& person);
    void leave_line(const Passenger& person);

    /// The first person in line to board, counting one who is crossing.
    Passenger* first_boarding() const;
    bool holds(const Passenger& person) const { return station_.occupant() == &person; }

    /// Whether it is this person's turn, and the gap is wide enough for them.
    bool open_to(const Passenger& person) const;
    void step_in() { station_.open_entry(); }

private:
    /// People step in only when a look shows them that they can.
    bool allow_entry(sim::Station& /*station*/, sim::Mover& /*mover*/) override { return false; }
    void on_start(sim::Station& station, sim::Mover& mover, Duration time) override;
    void on_end(sim::Station& station, sim::Mover& mover) override;
    void on_exit(sim::Station& station, sim::Mover& mover) override;

    void wake_first_boarding() const;

    Door& door_;
    sim::Station station_;
};

}  // namespace liftbench::plant
