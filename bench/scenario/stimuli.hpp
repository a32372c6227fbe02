#pragma once

#include <list>
#include <map>

#include <liftbench/bench/run/rig.hpp>
#include <liftbench/bench/scenario/scenario.hpp>

namespace liftbench::bench {

/// Does to the lift and the bus what steps ask, and undoes it when its time is up. The steps
/// must outlive the run.
class Stimuli final : private QueuedEndpoint {
public:
    explicit Stimuli(Rig& rig) : rig_{rig} {}

    void apply(const step::Press& press);
    void apply(const step::Obstruct& obstruction);
    void apply(const step::Load& load);
    void apply(const step::Send& send);
    void apply(const step::Force& force);
    void apply(const step::Slip& slip);

    /// Each undoes what `apply` began with the same object, unless that is over.
    void end(const step::Press& press);
    void end(const step::Obstruct& obstruction);
    void end(const step::Load& load);
    void end(const step::Send& send);
    void end(const step::Force& force);

    /// Whether it moves the car by force, or has lately sent a message that a trip depends on.
    bool holds_car_up() const;

private:
    struct Repeat {
        Repeat(Stimuli& stimuli, const step::Send& send);

        const step::Send* origin;
        Time end;
        sim::Alarm alarm;
    };

    void receive(const Frame& /*frame*/) override {}

    template <typename Stimulus>
    void end_in_time(const Stimulus& stimulus);

    void send_frame(const Frame& frame, Trigger trigger);
    void update_obstacles();
    void update_load();
    void update_force();

    Rig& rig_;
    std::list<const step::Press*> presses_;
    std::list<const step::Obstruct*> obstructions_;  // the widest counts
    std::list<const step::Load*> loads_;             // the latest counts
    std::list<const step::Force*> forces_;           // the same
    std::map<std::uint32_t, Repeat> repeats_;        // by raw ID
    double pounds_ = 0;
    Time plays_until_ = Time::min();
};

}  // namespace liftbench::bench
