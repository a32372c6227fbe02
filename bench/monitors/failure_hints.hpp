#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// Notices what breaks no rule but explains a failure: frames that were meant as something else,
/// and motors that were never commanded.
class FailureHints final : private BusWatcher, private WireWatcher {
public:
    using Warn = std::function<void(const std::string&)>;

    FailureHints(Rig& rig, Warn warn);

    /// Warns of each motor that its node has never commanded.
    void warn_of_idle_motors() const;

private:
    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    void wire_stray(const Frame& frame) override;
    void warn_once(FrameId id, const std::string& text);

    Rig& rig_;
    Warn warn_;

    std::set<std::uint32_t> warned_;
};

}  // namespace liftbench::bench
