#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include <liftbench/plant/people/doorway.hpp>
#include <liftbench/plant/people/passenger.hpp>

namespace liftbench::plant {

/// How well the passengers were served so far. Times are of those who were delivered.
struct ServiceScore {
    std::size_t total = 0;
    std::size_t delivered = 0;
    double mean_delivery_s = 0;
    double max_delivery_s = 0;
    double mean_satisfaction = 0;  ///< 0 to 100
    double min_satisfaction = 0;

    /// Lower is better.
    double score() const { return 4 * mean_delivery_s + max_delivery_s; }
};

class CrowdListener {
public:
    virtual void arrived(const Passenger& person) = 0;

    /// They stepped out for good at `landing`, which a wrong indicator can make the wrong one.
    virtual void finished(const Passenger& person, Landing landing) = 0;

protected:
    ~CrowdListener() = default;
};

/// Everybody who uses the lift. Only those who are in the building take memory or time.
class Crowd final : private LiftListener {
public:
    /// `trips` are in order of arrival, count from now, and must outlive the crowd.
    Crowd(Lift& lift, std::span<const Trip> trips, std::uint32_t seed);

    void listen(CrowdListener& listener) { listener_ = &listener; }
    ServiceScore score() const;

    /// By number, which counts from 1 in order of arrival.
    const std::map<std::size_t, Passenger>& present() const { return present_; }
    std::span<const Trip> yet_to_come() const { return trips_.subspan(arrivals_); }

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
    Traits draw_traits(const Trip& trip);
    void sound_alarm();
    void tell_those_at_open_doors(void (Passenger::*event)());

    Lift& lift_;
    std::span<const Trip> trips_;
    Time origin_;
    sim::RandomStream random_;
    CrowdListener* listener_ = nullptr;

    std::size_t arrivals_ = 0;
    std::map<std::size_t, Passenger> present_;
    std::array<std::vector<Passenger*>, Landing::count> waiting_;
    std::vector<Passenger*> riders_;  // in the order in which they came in
    std::array<Doorway, 2> doorways_;
    Ticket tickets_ = 0;
    std::array<std::optional<Landing>, 2> opened_at_;
    std::optional<Floor> indicated_;  // when the indicator was last lit

    /// Kept until the next one leaves, since their own alarm is what reports them.
    std::map<std::size_t, Passenger>::node_type departed_;
    std::size_t delivered_ = 0;
    double total_delivery_s_ = 0;
    double max_delivery_s_ = 0;
    double total_satisfaction_ = 0;
    double min_satisfaction_ = 1;

    sim::Alarm arrival_;
    sim::Alarm overload_;
};

}  // namespace liftbench::plant
