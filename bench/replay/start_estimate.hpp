#pragma once

#include <vector>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench::replay {

/// Works out when a process or a board began to run, which is some time after it got power. That
/// sets the phase of its periods, and so which step sees which input.
class StartEstimate {
public:
    /// How much of the recording after the first output is worth waiting for.
    static constexpr Duration span = 1100ms;

    explicit StartEstimate(Time powered) : powered_{powered} {}

    Time powered() const { return powered_; }

    /// The first output was made between these times. Only the first call counts. Unless `earliest`
    /// is `earliest_event`, the output was not made before the node had power.
    void first_output(Time earliest, Time latest);

    /// A periodic frame was handed over between these times.
    void periodic_frame(Time earliest, Time latest, Duration period);

    /// The time by which the node had surely been heard, or `never` if it has not been.
    Time heard() const { return latest_; }

    /// The latest time for the first output from which the periodic frames follow in whole periods.
    Time estimate() const;

private:
    struct PeriodicFrame {
        Time time;
        Duration period;
    };

    Time powered_;
    Time earliest_ = never;
    Time latest_ = never;
    std::vector<PeriodicFrame> periodic_frames_;  // longest period first
};

}  // namespace liftbench::bench::replay
