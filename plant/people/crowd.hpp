#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <liftbench/plant/people/doorway.hpp>
#include <liftbench/plant/people/passenger.hpp>
#include <liftbench/plant/people/scorecard.hpp>

namespace liftbench::plant {

/// Everybody who uses the lift. Only those who are in the building take memory or time.
class Crowd final : private LiftListener {
public:
    /// `trips` are in order of arrival, count from now, and must outlive the crowd.
    Crowd(Lift& lift, std::span<const Trip> trips, std::uint32_t seed);

    ServiceScore score() const { return scorecard_.score(); }

    /// The people in the building by number, which counts from 1 in order of arrival.
    const std::map<std::size_t, Passenger>& present() const { return present_; }
    std::span<const Trip> yet_to_come() const { return trips_.subspan(arrivals_); }

    /// Somebody comes now who is not among the trips.
    void add(Landing from, Landing to);

private:
    friend class Passenger;

    Doorway& doorway(Hallway hallway) { return doorways_[index_of(hallway)]; }
    Ticket next_ticket() { return ++tickets_; }
    void entered(Passenger& person);
    void stepped_out(Passenger& person);
    void finished(Passenger& person, Landing landing);

    void door_opened(Hallway hallway) override;
    void door_shut(Hallway hallway) override;
    void lamp_changed(Button button) override;
    void lantern_changed(Direction direction) override;
    void indicator_changed() override;
    void trip_started(Direction direction) override;
    void load_changed() override { sound_alarm(); }

    void admit_arrivals();
    void admit(const Trip& trip);
    void publish(const Passenger& person, Whereabouts whereabouts, Landing landing);
    Traits draw_traits(const Trip& trip);
    void shuffle_line(Landing landing);
    void sound_alarm();
    void tell_those_at_open_doors(void (Passenger::*event)());

    Lift& lift_;
    std::span<const Trip> trips_;
    Time origin_;
    sim::RandomStream random_;
    sim::RandomStream line_order_;
    Scorecard scorecard_;

    std::size_t arrivals_ = 0;  // how many of the trips have begun
    std::size_t admitted_ = 0;
    std::map<std::size_t, Passenger> present_;
    std::map<std::size_t, sim::WriteToken<PassengerState>> entries_;
    std::array<std::vector<Passenger*>, Landing::count> waiting_;
    std::vector<Passenger*> riders_;  // in the order in which they came in
    std::array<Doorway, 2> doorways_;
    Ticket tickets_ = 0;
    std::array<std::optional<Landing>, 2> opened_at_;
    std::optional<Floor> indicated_;  // the floor shown when the indicator was last lit

    /// The last passenger to leave. It is kept until the next one leaves, because a passenger
    /// reports its own leaving.
    std::map<std::size_t, Passenger>::node_type departed_;

    sim::Alarm arrival_;
    sim::Alarm overload_;
};

}  // namespace liftbench::plant
