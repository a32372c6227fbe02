#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/live/plant_view.hpp>
#include <liftbench/bench/live/view.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/plant/sim/channels/subscription.hpp>

namespace liftbench::bench {
class StepRunner;
}

namespace liftbench::bench::live {

/// Reads a rig for the live view, and changes nothing in it. Times are on the scenario's clock.
class Sampler {
public:
    /// The most effects in a state, and the most unknown IDs in the bus table.
    static constexpr std::size_t most_effects = 200;
    static constexpr std::size_t most_unknown_ids = 256;

    Sampler(Rig& rig, PlantView& view);

    void frame(Time time, const BusFrame& frame, bool delivered);
    void fault(std::string_view text, bool active) {
        faults_[std::string{text}] += active ? 1 : -1;
    }

    /// The run's present state, except for its pace.
    State state(StepRunner& runner);
    const std::vector<Traffic>& traffic() const { return traffic_; }

private:
    void count_frame(Time time, const BusFrame& frame, bool delivered);
    void measure_loads(Time now);
    void read_nodes(State& state, Time now) const;
    void read_effects(State& state, StepRunner& runner) const;

    Rig& rig_;
    const PlantView& view_;
    std::vector<Traffic> traffic_;                    // by row of the messages, then unknown IDs
    std::map<std::uint64_t, std::size_t> unknown_;    // the index of each unknown ID in `traffic_`
    std::map<std::string, int, std::less<>> faults_;  // how many faults with each text are active

    sim::Subscription<Violation> violations_;
    std::uint64_t unlisted_errors_ = 0;
    std::uint64_t unlisted_warnings_ = 0;
    Time measured_{0};
    std::vector<Duration> busy_;  // by bus, as is the next
    std::vector<double> bus_loads_;
};

}  // namespace liftbench::bench::live
