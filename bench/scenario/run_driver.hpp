#pragma once

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

class StepRunner;

/// Acts on a run from outside its file: a client of `serve`, the live view, or a hunt. It sees only
/// instants that have been judged, after the scenario's own actions.
class RunDriver {
public:
    /// True if it gives steps in turn, with `StepRunner::take`. The run then lasts until it calls
    /// `finish`, and it may expect what has already tripped. Otherwise it only calls `act`.
    virtual bool takes_steps() const { return false; }

    /// Called as the clock starts, and when a step that it has taken has passed. Returns when else
    /// to call it next, on the scenario's clock.
    virtual Time drive(StepRunner& runner) = 0;

protected:
    ~RunDriver() = default;
};

}  // namespace liftbench::bench
