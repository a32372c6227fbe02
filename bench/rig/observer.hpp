#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <liftbench/bench/bus/bus_error.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::bench {

class Plant;
class Rig;
struct Fault;
struct Step;

struct Progress {
    Time time{0};
    const Plant& plant;
};

struct StepEvent {
    enum class State : std::uint8_t { began, passed, failed };

    Time time{0};
    std::size_t number = 0;  ///< from 1
    int line = 0;
    std::string_view text;
    State state = State::began;
    const Step* step = nullptr;  ///< valid only during the call
};

/// Watches a run. Times are on the scenario's clock. In real time a slow call makes the bench late.
class Observer {
public:
    /// All is wired up, and the nodes are about to be powered.
    virtual void powering(Rig& /*rig*/) {}

    /// In real time, `on` says that the calling thread becomes the pacer's, or that it no longer
    /// is, even after an error. While it is the pacer's, no call should block or allocate.
    virtual void pacing(bool /*on*/) {}

    /// The scenario's clock starts. An observer that needs more than this interface tells may
    /// listen to the rig.
    virtual void started(Rig& /*rig*/) {}

    /// Asked once. If nobody wants frames, `frame` is never called and the run is faster.
    virtual bool wants_frames() const { return true; }

    /// A frame has ended.
    virtual void frame(Time /*time*/, const BusFrame& /*frame*/, bool /*delivered*/) {}

    /// An error frame, or a change of error state, of an endpoint such as `node "drive"`.
    virtual void bus_error(Time /*time*/, std::string_view /*endpoint*/,
                           const BusError& /*error*/) {}

    /// Each wire's value at the start, and each change. A value of no bytes is rest.
    virtual void wire(Time /*time*/, const Frame& /*value*/) {}

    /// An injected fault, such as `power_off dispatcher`, begins or ends.
    virtual void fault(Time /*time*/, const Fault& /*fault*/, bool /*active*/) {}
    virtual void step(const StepEvent& /*event*/) {}

    virtual void violation(const Violation& /*violation*/) {}
    virtual void warning(std::string_view /*text*/) {}

    /// The run cannot begin yet, and why.
    virtual void waiting(std::string_view /*text*/) {}
    virtual void node_output(Time /*time*/, std::string_view /*node*/, std::string_view /*line*/) {}

    /// Called ten times in each simulated second.
    virtual void progress(const Progress& /*progress*/) {}

    /// The last call of a run whose clock has started, while the rig is still there.
    virtual void ended(Time /*time*/) {}

    /// Asked ten times in each simulated second. True ends the run as invalid.
    virtual bool interrupted() { return false; }

protected:
    ~Observer() = default;
};

}  // namespace liftbench::bench
