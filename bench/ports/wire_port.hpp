#pragma once

#include <functional>
#include <map>

#include <liftbench/bench/bus/wires.hpp>
#include <liftbench/bench/ports/link.hpp>

namespace liftbench::bench {

/// The wires of the nodes outside the bench process, on one SocketCAN interface. It refreshes the
/// plant's wires, and rests a motor whose own wire is no longer refreshed.
class WirePort final : public WireLink {
public:
    static constexpr Duration motor_timeout = 250ms;

    struct Callbacks {
        /// Whether that node's wires are on this interface, and it has power.
        std::function<bool(NodeIndex)> live;
        std::function<void(NodeIndex)> heard;

        /// If empty, motors keep their last command for ever.
        std::function<void(const MessageInfo& wire)> timed_out;
    };

    WirePort(std::string name, CanSocket socket, sim::Simulator& simulator, Pacer& pacer,
             const MessageTable& messages, Wires& wires, Callbacks callbacks);

    void wire_changed(const Frame& value) override { link_.write(value); }

    /// Sends every wire from the plant now.
    void refresh();

    /// Puts a node's actuators to rest, which is then no time-out.
    void rest(NodeIndex node);
    const Link& link() const { return link_; }

private:
    void take(const Frame& value);
    void check_motors();

    sim::Simulator& simulator_;
    const MessageTable& messages_;
    Wires& wires_;
    Callbacks callbacks_;
    std::map<const MessageInfo*, Time> motor_deadlines_;
    Link link_;
    sim::Alarm refresh_;
    sim::Alarm timeout_;
};

}  // namespace liftbench::bench
