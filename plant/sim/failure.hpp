#pragma once

#include <functional>

#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/random.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::sim {

class InvalidFailureSettings : public Error {
public:
    using Error::Error;
};

struct FailureSettings {
    double availability = 1;  ///< the long-run share of time spent up: above 0, at most 1
    Duration mean_repair{0};  ///< above 0, unless the availability is 1
    int repair_shape = 2;  ///< the Erlang shape, 1 to 1000; the higher, the more alike repairs are

    /// Throws InvalidFailureSettings.
    void check() const;
};

/// Something that starts up, then fails and is repaired for ever. Up times are exponential and
/// repair times Erlang, each from its own stream. At an availability of 1 it never fails; below
/// that an alarm is always set, so give `run_until` a limit.
class FailureProcess {
public:
    /// Calls `changed` in the plant phase, as each failure starts and ends. Throws
    /// InvalidFailureSettings.
    FailureProcess(Simulator& simulator, FailureSettings settings, const RandomStream& up,
                   const RandomStream& repair, std::function<void(bool failed)> changed);

    bool failed() const { return failed_; }

private:
    void schedule();

    FailureSettings settings_;
    RandomStream up_;
    RandomStream repair_;
    std::function<void(bool failed)> changed_;
    bool failed_ = false;
    Alarm change_;
};

}  // namespace liftbench::sim
