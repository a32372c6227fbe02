#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/fault.hpp>

namespace liftbench::bench {

/// A node runs while no fault cuts its power or holds it in reset.
class Outages {
public:
    explicit Outages(Rig& rig) : rig_{rig}, outages_(rig.node_count()) {}

    void begin(const Fault& fault);
    void end(const Fault& fault);

private:
    struct Outage {
        int faults = 0;
        bool lost_power = false;
    };

    void set_powered(NodeIndex node, bool powered);
    void note_unwritten_wires(NodeIndex node);

    Rig& rig_;
    std::vector<Outage> outages_;  // by node
};

/// A node is on its buses while no fault unplugs it.
class Plugs {
public:
    explicit Plugs(Rig& rig) : rig_{rig}, faults_(rig.node_count()) {}

    void set_pulled(const Fault& fault, bool pulled);

private:
    Rig& rig_;
    std::vector<int> faults_;  // by node
};

/// Of several faults that stick one part, the latest to begin counts.
class StuckParts {
public:
    explicit StuckParts(Rig& rig) : rig_{rig} {}

    /// `owner` tells apart the injections of one fault.
    void begin(const Fault& fault, const void* owner);
    void end(const Fault& fault, const void* owner);

    /// Whether a stuck part now differs from what a working one would do. A button always does.
    bool differs(FrameId id);

private:
    using Claims = std::vector<std::pair<const void*, Frame>>;

    Frame present_value(FrameId id);
    void apply(FrameId id);

    Rig& rig_;
    std::map<std::uint32_t, Claims> claims_;  // by ID
};

}  // namespace liftbench::bench
