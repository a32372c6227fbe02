#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <liftbench/bench/faults/tampering.hpp>
#include <liftbench/bench/spec/fault.hpp>

namespace liftbench::bench {

struct FaultOutcome;

/// Injects faults into a rig, and tells the monitors what to forgive. From its construction it
/// also drops frames as `RunSpec::drop_percent` says.
class Faults {
public:
    using OnChange = std::function<void(const Fault& fault, bool active)>;

    /// A run that is `driven` may get faults that its scenario does not have.
    Faults(Rig& rig, bool driven, OnChange on_change, PresentValue present_value = {});
    Faults(const Faults&) = delete;
    Faults& operator=(const Faults&) = delete;
    ~Faults();

    /// Injects a fault, whose `from` counts from now. If `from` is 0, the fault is active before
    /// this returns. Faults may overlap, and each ends by itself. `fault` must outlive the run.
    void inject(const Fault& fault);

    /// Ends what `inject` began with the same object, or keeps it from beginning.
    void end(const Fault& fault);

    /// `end_random_outages` ends the power cuts and resets that come and go without end.
    /// `end_temporary_outages` also ends all that have an end. Their nodes start again, so that the
    /// run can see whether they come back.
    void end_random_outages();
    void end_temporary_outages();

    /// A fault that has not begun, even if it was ended before it could.
    const Fault* never_begun() const;

    /// The start time of the last deferred fault, whether or not it has begun. Nothing if no fault
    /// was deferred.
    std::optional<Time> last_start() const;

    /// A deferred fault that has not begun yet, or null.
    const Fault* yet_to_begin() const;

    /// Whether a node is off or held in reset, and will start again.
    bool restart_awaited() const;

    /// A fault that has yet to hit as many frames as its `frames` asks for. If `in_time`, only one
    /// whose messages should not have come that often yet.
    const Fault* short_of_frames(bool in_time) const;

    /// What each fault that has been injected did.
    std::vector<FaultOutcome> outcomes() const;

    /// A fault aimed at frames that no node of this bench has to send, and that none has sent.
    const Fault* without_target() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace liftbench::bench
