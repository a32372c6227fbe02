#pragma once

#include <optional>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// Carries out a bench file's `connect`. A bus signal is known from the first frame that delivers
/// it, and keeps its value until the next. A frame with a wrong length or checksum gives none.
class Connections final : private BusWatcher {
public:
    /// The simulated nodes must be mounted, and the plant not yet set up.
    explicit Connections(Rig& rig);

private:
    struct Line {
        const ConnectLine* connection;
        dbc::Signal::Limits range;    ///< of a target on the bus
        std::optional<double> value;  ///< what its target last got
        bool warned = false;
    };

    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    void pass_on(Line& line, double source);
    void drive_bus_signal(Line& line, double value);

    Rig& rig_;
    std::vector<Line> from_plant_;
    std::vector<std::vector<Line>> from_bus_;  // by the row of the source's message
};

}  // namespace liftbench::bench
