#pragma once

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

class StepRunner;

/// Acts on a run from outside its file: a client of `serve`, the live view, or a hunt. A driver
/// sees only instants that have been judged, after the scenario's own actions.
class RunDriver {
public:
    /// True if the driver gives steps in turn, with `StepRunner::take`. The run then lasts until
    /// the driver calls `finish`, and the driver may expect what has already tripped. Otherwise the
    /// driver only calls `act`.
    virtual bool takes_steps() const { return false; }

    /// Called as the clock starts, and when a step that the driver has taken has passed. Returns
    /// when else to call this next, on the scenario's clock.
    virtual Time drive(StepRunner& runner) = 0;

protected:
    ~RunDriver() = default;
};

}  // namespace liftbench::bench
