#pragma once

#include <list>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// Writes the wires that `connect` puts on a node's pins. A floating pin asserts nothing, whether
/// or not its line says `not`, and a PWM asserts its line all the time.
class PinnedWires final : private WireWatcher {
public:
    explicit PinnedWires(Rig& rig);

private:
    struct Wire {
        Wire(PinnedWires& all, const MessageInfo& of);

        const MessageInfo& message;
        std::vector<const ConnectLine*> lines;
        Time conflict_since = never;
        sim::Alarm settled;
    };

    void wire_changed(const Frame& value) override;
    void pin_changed(NodePin pin);
    void write(Wire& wire);
    void note_conflict(Wire& wire, const ConnectLine& one, const ConnectLine& other);

    Rig& rig_;
    std::list<Wire> wires_;
};

}  // namespace liftbench::bench
