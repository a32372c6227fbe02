#pragma once

#include <optional>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// Carries out a bench file's `connect`, but for the lines that `PinnedWires` takes. A bus signal
/// is known from the first frame that delivers it, and keeps its value until the next. A frame with
/// a wrong length or checksum gives none.
class Connections final : private BusWatcher, private WireWatcher {
public:
    /// The simulated nodes must be mounted, and the plant not yet set up.
    explicit Connections(Rig& rig);

private:
    struct Line {
        const ConnectLine* connection;
        dbc::Signal::Limits range;    ///< of its target
        std::optional<double> value;  ///< what its target last got
        bool warned = false;
    };

    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    void wire_changed(const Frame& value) override;
    void read_plant();
    void follow_pin(Line& line, const PinState& state);
    void pass_on(Line& line, double source);
    double within_range(Line& line, double value);

    Rig& rig_;
    std::vector<Line> from_plant_;
    std::vector<Line> from_pins_;
    std::vector<std::vector<Line>> from_messages_;  // by the row of the source's message or wire
    sim::Alarm sampling_;
};

}  // namespace liftbench::bench
