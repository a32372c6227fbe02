#pragma once

#include <functional>
#include <vector>

#include <liftbench/bench/bus/frame_packer.hpp>
#include <liftbench/bench/replay/wire_trace.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::replay {

/// The outputs of one node on a bench with a map.
class MappedOutputs {
public:
    MappedOutputs(const MessageSet& messages, const WireTrace& trace, std::size_t node,
                  bool through_map);

    /// Packs what firmware that goes through the map has written, as `Translator` does. False if
    /// the value is in none of the node's carriers.
    bool write(const Frame& value, Trigger trigger, Time now);

    /// When `take_due` next has a frame.
    Time due() const;
    void take_due(Time now, const std::function<void(const BusFrame&, Trigger)>& send);

    /// The node has stopped.
    void reset();

    /// What is compared of a frame: the frame itself, or else the mapped messages in it. The latter
    /// is for a node that knows only those, and for a frame whose values are compared with margins.
    std::vector<BusFrame> parts_of(const BusFrame& frame) const;

    /// What the firmware is told of a frame that it has sent.
    std::vector<BusFrame> confirmations_of(const BusFrame& frame) const;

private:
    FramePacker* packer_of(const MessageInfo* message);

    const MessageSet& messages_;
    const WireTrace& trace_;
    bool through_map_;
    std::vector<FramePacker> packers_;
};

}  // namespace liftbench::bench::replay
