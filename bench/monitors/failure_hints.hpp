#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include <liftbench/bench/run/rig.hpp>

namespace liftbench::bench {

/// Notices what breaks no rule but explains a failure: frames that were meant as something else,
/// motors that were never commanded, and how the lift stood when it got no further.
class FailureHints final : private BusWatcher, private WireWatcher {
public:
    using Warn = std::function<void(const std::string&)>;

    FailureHints(Rig& rig, Warn warn);

    /// Where the car is, how its doors stand, and what it was last told.
    std::string describe_lift() const;

    /// Warns of each motor that its node has never commanded.
    void warn_of_idle_motors() const;

private:
    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) override;
    void wire_stray(const Frame& frame) override;
    void warn_once(FrameId id, const std::string& text);

    Rig& rig_;
    Warn warn_;
    std::optional<Frame> desired_floor_;
    std::set<std::uint32_t> warned_;
};

}  // namespace liftbench::bench
