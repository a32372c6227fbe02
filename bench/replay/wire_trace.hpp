#pragma once

#include <optional>

#include <liftbench/bench/replay/track.hpp>
#include <liftbench/bench/spec/plant_event.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench::replay {

/// A node's continuous wire between the samples that a recording has of it. A builtin node reads
/// that wire before each call. This class holds each sample; a plant can do better by its own
/// state.
class WireTrace {
public:
    virtual ~WireTrace() = default;

    // A sample from the recording. Samples come in order of time and ahead of the replay.

    virtual void sampled(Time /*time*/, const Frame& /*value*/) {}
    /// `sensed` is false while the wire is stuck.
    virtual void plant_changed(Time /*time*/, const PlantEvent& /*event*/, bool /*sensed*/) {}
    /// A step or a fault has happened, which may make the value jump.
    virtual void disturbed(Time /*time*/) {}
    /// The node has written one of its wires, or the wire was put to rest.
    virtual void written(Time /*time*/, FrameId /*wire*/) {}

    // Calls that follow the replay's own time.

    /// The node has been told of the next sample.
    virtual void advance() {}
    /// `at` will not be asked about any earlier time.
    virtual void forget_before(Time /*time*/) {}
    /// The value at a time between the last sample that the node was told of and the next. If this
    /// gives nothing, the last sample holds.
    virtual std::optional<Frame> at(Time /*time*/) const { return std::nullopt; }

    /// How soon a node outside the bench gets this value again.
    virtual Duration repeated_after(const Frame& /*value*/) const { return never; }
    /// For an output that repeats the wire: how far it may be from the recorded one.
    virtual std::optional<Track::Sampled> margins(const MessageInfo& /*output*/) const {
        return std::nullopt;
    }
};

}  // namespace liftbench::bench::replay
