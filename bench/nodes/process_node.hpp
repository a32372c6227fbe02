#pragma once

#include <functional>
#include <memory>

#include <liftbench/bench/os/child_process.hpp>
#include <liftbench/bench/os/memory_file.hpp>
#include <liftbench/bench/ports/port.hpp>
#include <liftbench/bench/ports/wire_port.hpp>
#include <liftbench/bench/rig/node.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// A node that is a Linux program, which the bench starts and meets on SocketCAN. Only its
/// first start makes the bench wait: `supervise` carries out the others.
class ProcessNode final : public Node {
public:
    using OnOutput = std::function<void(std::string_view line)>;

    /// `ports` has one for each of the node's buses.
    ProcessNode(const RunSpec& run, NodeIndex index, std::vector<Port*> ports, WirePort& wires,
                OnOutput on_output);
    ~ProcessNode() override;

    Endpoint& endpoint(BusIndex bus) override {
        return **std::ranges::find(ports_, bus, &Port::bus);
    }
    WireLink& wire_link() override { return wires_; }
    void power_on(ResetCause cause) override;
    void power_off() override;
    Health health() const override { return health_; }
    bool type(std::string_view text) override;

    bool running() const { return child_ && !killed_; }

    /// One of the node's frames or wire values has arrived.
    void heard();

    /// The process ID of the node's program, once it has started up and while it runs. Otherwise 0.
    pid_t program() const { return running() && health_.heard ? child_->pid() : 0; }

    /// Collects the program's output, and notices if the program has ended. `now` is the
    /// simulator's time, behind `wall`.
    void supervise(Time now, Time wall);

    /// Asks the program to end, without waiting. The destructor gives it a moment, and then kills
    /// it.
    void terminate();

private:
    void start(ChildProcess::Start how);
    ChildProcess::Environment environment() const;

    const RunSpec& run_;
    const NodeSpec& spec_;
    NodeIndex index_;
    std::vector<Port*> ports_;
    WirePort& wires_;
    OnOutput on_output_;
    MemoryFile config_file_;
    Pipe input_;  // empty unless steps may type
    std::unique_ptr<ChildProcess> child_;
    bool killed_ = false;
    Time gone_since_{0};  // the last program wrote nothing after this
    Health health_;
};

}  // namespace liftbench::bench
