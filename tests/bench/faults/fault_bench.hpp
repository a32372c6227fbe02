#pragma once

// The reference firmware under every monitor, with faults written as in a scenario.

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <liftbench/bench/faults/faults.hpp>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {

/// Reads one fault from YAML, as the file `fault.yaml`.
Fault fault_of(const std::string& yaml, const LiftRun& spec);

struct Stamped {
    Time time;
    Frame frame;
};

class FaultBench : private BusWatcher, private WireWatcher {
public:
    FaultBench();
    virtual ~FaultBench();

    /// The first of these starts the run, after which `spec` must not change.
    Rig& rig();
    void inject(const std::string& yaml);
    void run_until(Time time) { rig().simulator().run_until(time); }
    void press(Button button);

    /// The delivered frames of an ID, or the changes of a wire, from `from` until before `until`.
    std::vector<Stamped> seen(FrameId id, Time from = Time{0}, Time until = never) const;

    /// How many frames of that node were delivered.
    std::size_t sent_by(std::string_view node, Time from, Time until);

    /// The violations of a severity, each as `monitor: detail`.
    std::vector<std::string> found(Severity severity) const;
    std::vector<std::string> errors() const { return found(Severity::error); }
    std::vector<std::string> warnings() const { return found(Severity::warning); }

    LiftRun spec = reference_spec();
    std::vector<Stamped> trace;
    std::vector<Stamped> dropped;
    std::vector<std::pair<Time, BusError>> bus_errors;
    std::vector<std::pair<Time, bool>> changes;  ///< of any fault
    Time ended = never;                          ///< by `all-delivered`

private:
    struct Parts;

    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    void bus_error(const BusError& error) override;
    void wire_changed(const Frame& value) override;

    std::deque<Fault> faults_;
    std::unique_ptr<Parts> parts_;
};

}  // namespace liftbench::bench
