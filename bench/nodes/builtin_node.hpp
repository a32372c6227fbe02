#pragma once

#include <bitset>
#include <functional>
#include <memory>
#include <vector>

#include <liftbench/bench/library/library_file.hpp>
#include <liftbench/bench/nodes/node.hpp>
#include <liftbench/bench/nodes/node_clock.hpp>
#include <liftbench/bench/run/spec.hpp>

namespace liftbench::bench {

/// The reference controllers on their runtime.
std::unique_ptr<firmware::Firmware> make_reference_firmware();

/// A node whose firmware runs inside the bench, on the simulator's clock.
class BuiltinNode final : private QueuedEndpoint,
                          public Node,
                          private WireLink,
                          private firmware::Host {
public:
    BuiltinNode(const RunSpec& run, NodeIndex index, sim::Simulator& simulator, Wires& wires);

    Endpoint& endpoint() override { return *this; }
    WireLink& wire_link() override { return *this; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    Health health() const override;
    void set_clock_drift(std::int32_t ppm) override;
    void add_lateness(Duration more) override { lateness_ += more; }

    std::function<void(std::string_view line)> on_output = [](std::string_view) {};

    /// Its library has crashed, hung or refused to start again, as `health` says.
    std::function<void()> on_failure = [] {};

private:
    static constexpr std::size_t network_ids = 0x10000;

    bool wants(FrameId id) const override;
    void receive(const Frame& frame) override;
    void sent(const Frame& frame) override;
    void wire_changed(const Frame& value) override;

    bool send(const Frame& frame, Trigger trigger) override;
    void write_wire(const Frame& value) override;
    void listen(FrameId id) override;
    void request_poll() override;
    void log(std::string_view line) override;

    Time clock() const { return clock_.read(simulator_.now()); }
    std::unique_ptr<firmware::Firmware> make_firmware();
    void fall_silent();
    void poll();
    bool wires_may_have_changed() const { return has_speed_wire_ || !wire_changes_.empty(); }
    void receive_after_wires(const Frame& frame);
    void update_wires();
    void pass_on_speed();
    void pass_on_wire_changes();

    const NodeSpec& spec_;
    NodeIndex index_;
    sim::Simulator& simulator_;
    Wires& wires_;
    firmware::Config config_;
    bool has_speed_wire_;

    std::optional<LibraryFile> library_;
    std::unique_ptr<firmware::Firmware> firmware_;
    std::optional<std::string> failure_;
    NodeClock clock_;
    Duration lateness_{0};
    unsigned starts_ = 0;
    bool heard_ = false;
    std::vector<Frame> wire_changes_;
    Frame speed_;
    Time polled_at_ = never;
    int polls_at_instant_ = 0;
    sim::Alarm alarm_;
    bool wants_other_ids_ = false;
    std::bitset<network_ids> wanted_;
};

}  // namespace liftbench::bench
