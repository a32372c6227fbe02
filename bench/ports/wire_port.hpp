#pragma once

#include <functional>
#include <map>

#include <liftbench/bench/rig/wires.hpp>
#include <liftbench/plant/sim/simulator.hpp>

namespace liftbench::bench {

/// The wires of nodes outside the bench process, whatever carries them. It refreshes the
/// plant's wires, rests a motor whose own wire is no longer refreshed, and reports a node that
/// stops refreshing any wire that it has written.
class WirePort final : public WireLink {
public:
    /// One refresh may be lost, and the next be half a period late.
    static constexpr Duration longest_silence = wire_refresh_period * 5 / 2;

    struct Callbacks {
        std::function<void(const Frame& value)> write;
        /// Whether the node's wires use this port, and the node has power.
        std::function<bool(NodeIndex)> live;
        std::function<void(NodeIndex)> heard;

        /// Called when a motor's wire times out. If empty, motors keep their last command for ever.
        std::function<void(const MessageInfo& wire)> timed_out;

        /// Called again and again with a node's wire that has been silent longest, while the
        /// silence lasts. If empty, nodes need not refresh their wires.
        std::function<void(const MessageInfo& wire, Duration after)> silent;
    };

    WirePort(sim::Simulator& simulator, const MessageSet& messages, Wires& wires,
             Callbacks callbacks);

    void wire_changed(const Frame& value) override { callbacks_.write(value); }

    /// A value has come from a node.
    void take(const Frame& value);

    /// Sends every wire from the plant now.
    void refresh();

    /// Puts a node's actuators to rest, without counting that as a time-out. The node need not
    /// refresh its wires until it writes again.
    void rest(NodeIndex node);

private:
    void check_motors();
    void check_silence();

    sim::Simulator& simulator_;
    const MessageSet& messages_;
    Wires& wires_;
    Callbacks callbacks_;
    std::map<const MessageInfo*, Time> motor_deadlines_;
    std::map<const MessageInfo*, Time> written_at_;  // since each node's last start
    sim::Alarm refresh_;
    sim::Alarm timeout_;
    sim::Alarm silence_;
};

}  // namespace liftbench::bench
