#pragma once

#include <functional>
#include <optional>

#include <liftbench/bench/nodes/child_process.hpp>
#include <liftbench/bench/nodes/node.hpp>
#include <liftbench/bench/ports/port.hpp>
#include <liftbench/bench/ports/wire_port.hpp>
#include <liftbench/bench/run/spec.hpp>

namespace liftbench::bench {

/// A node that is a Linux program, which the bench starts and meets on SocketCAN.
class ProcessNode final : public Node {
public:
    using OnOutput = std::function<void(std::string_view line)>;

    ProcessNode(const RunSpec& run, NodeIndex index, Port& port, WirePort& wires,
                OnOutput on_output);
    ~ProcessNode() override;

    Endpoint& endpoint() override { return port_; }
    WireLink& wire_link() override { return wires_; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    Health health() const override { return health_; }
    bool supports(NodeFault /*fault*/) const override { return true; }

    bool running() const { return child_.has_value(); }

    /// One of its frames or wire values has arrived.
    void heard();

    /// Collects its output, and notices if it has ended. Returns how long it has waited for a CPU
    /// since the last call.
    Duration supervise();

    /// Asks it to end, without waiting. The destructor gives it a moment, and then kills it.
    void terminate();

private:
    const RunSpec& run_;
    const NodeSpec& spec_;
    NodeIndex index_;
    Port& port_;
    WirePort& wires_;
    OnOutput on_output_;
    Descriptor config_file_;
    std::optional<ChildProcess> child_;
    Health health_;
    Duration cpu_wait_{0};
};

}  // namespace liftbench::bench
