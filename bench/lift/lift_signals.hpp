#pragma once

#include <functional>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/plant/lift/lift.hpp>
#include <liftbench/plant/lift/listener.hpp>

namespace liftbench::bench {

/// What `plant.` can name, in the order of `lift_signals`.
enum class LiftSignal : std::uint8_t {
    position,
    speed,
    velocity,
    floor,
    level,
    load,
    overloaded,
    brake,
    gap_front,
    gap_back,
    doors_closed,
    delivered
};

std::vector<dbc::Signal> lift_signals(int floors);

/// Reads the lift's signals, and knows when they change. `Plant` says what each function does.
class LiftSignals final : private plant::LiftListener {
public:
    LiftSignals(plant::Lift& lift, std::function<std::size_t()> delivered)
        : lift_{lift}, delivered_{std::move(delivered)} {}

    void watch(std::function<void()> on_change);
    double read(LiftSignal signal) const;
    static bool flows(LiftSignal signal) {
        return signal == LiftSignal::position || signal == LiftSignal::speed ||
               signal == LiftSignal::velocity;
    }
    Time next_passing(LiftSignal signal, double level) const;
    Time next_reading(LiftSignal signal, bool just_changed) const;

private:
    void tell_watchers() const {
        for (const auto& watcher : watchers_) watcher();
    }
    void car_moved() override { tell_watchers(); }
    void load_changed() override { tell_watchers(); }
    void brake_engaged() override { tell_watchers(); }
    void leaf_changed(Hallway hallway, Side side) override;

    plant::Lift& lift_;
    std::function<std::size_t()> delivered_;
    std::vector<std::function<void()>> watchers_;
    Time doors_may_start_{0};
};

}  // namespace liftbench::bench
