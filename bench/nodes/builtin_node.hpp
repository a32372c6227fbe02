#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <liftbench/bench/nodes/firmware_host.hpp>
#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// A node whose firmware runs inside the bench, on the simulator's clock.
class BuiltinNode final : private QueuedEndpoint,
                          public Node,
                          private WireLink,
                          private FirmwareHost<BuiltinNode> {
public:
    BuiltinNode(Rig& rig, NodeIndex index);
    ~BuiltinNode() override { stop(); }  // the firmware's destructors may still call this node

    Endpoint& endpoint() override { return *this; }
    WireLink& wire_link() override { return *this; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    Health health() const override { return {running() || failure_, heard_, starts_, failure_}; }
    void set_clock_drift(std::int32_t ppm) override { set_drift(ppm); }
    void add_lateness(Duration more) override { lateness_ += more; }

    /// Whether the node's library has ever crashed, hung or refused to start again.
    bool has_failed() const { return has_failed_; }

private:
    friend class FirmwareHost<BuiltinNode>;

    bool wants(FrameId id) const override { return accepts(id); }
    void receive(const Frame& frame) override;
    void sent(const Frame& frame) override;
    void wire_changed(const Frame& value) override { note_wire(value); }

    Time now() const { return simulator_.now(); }
    void poll_by(Time time) { alarm_.set_no_later_than(time); }
    bool transmit(const Frame& frame, Trigger trigger) {
        heard_ = true;
        return enqueue(frame, trigger);
    }

    void drive_wire(const Frame& value);
    void filter_changed() { wants_changed(); }
    void firmware_failed(const NodeFailure& failure);
    std::optional<Frame> changed_reading(const Frame& last) const {
        if (last.id.valid() && plant_.reads(last)) return std::nullopt;
        return plant_.read(continuous_);
    }

    void log(std::string_view line) override;

    const std::string& name() const { return rig_.spec().bench.nodes[index_].name; }
    void wake();
    void fall_silent();
    void report_failure();

    Rig& rig_;
    NodeIndex index_;
    sim::Simulator& simulator_;
    const WiredPlant& plant_;
    FrameId continuous_;
    std::optional<NodeFailure> failure_;
    unsigned starts_ = 0;
    bool heard_ = false;
    bool has_failed_ = false;
    sim::Alarm alarm_;
};

/// Makes the builtin nodes of a rig's bench, and mounts them.
std::vector<std::unique_ptr<BuiltinNode>> mount_builtin_nodes(Rig& rig);

}  // namespace liftbench::bench
