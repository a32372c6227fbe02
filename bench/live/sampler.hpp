#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/live/view.hpp>
#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/run/rig.hpp>
#include <liftbench/plant/people/passenger_state.hpp>
#include <liftbench/plant/sim/channels/subscription.hpp>

namespace liftbench::bench {
class StepRunner;
}

namespace liftbench::bench::live {

Setup setup_of(const RunSpec& spec, const MessageSet& messages);

/// Reads a rig for the live view, and changes nothing in it. Times are on the scenario's clock.
class Sampler {
public:
    /// What a state or the bus table has at most.
    static constexpr std::size_t most_people = 1000;
    static constexpr std::size_t most_effects = 200;
    static constexpr std::size_t most_unknown_ids = 256;

    explicit Sampler(Rig& rig);

    void frame(Time time, const Frame& frame, bool delivered);
    void fault(std::string_view text, bool active) {
        faults_[std::string{text}] += active ? 1 : -1;
    }

    /// All but the pace, and the count of passengers.
    State state(StepRunner& runner);
    const std::vector<Traffic>& traffic() const { return traffic_; }

private:
    void read_lift(State& state) const;
    void read_nodes(State& state, Time now) const;
    void read_effects(State& state, StepRunner& runner) const;

    Rig& rig_;
    std::vector<Traffic> traffic_;                    // by row of the messages, then unknown IDs
    std::map<std::uint32_t, std::size_t> unknown_;    // their places
    std::map<std::string, int, std::less<>> faults_;  // how many of each text are active
    std::map<std::size_t, State::Person> people_;
    sim::Subscription<plant::PassengerState> passengers_;
    sim::Subscription<Violation> violations_;
    std::uint64_t unlisted_errors_ = 0;
    std::uint64_t unlisted_warnings_ = 0;
    Time measured_{0};
    Duration busy_{0};
    double bus_load_ = 0;
};

}  // namespace liftbench::bench::live
