#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/nodes/process_node.hpp>
#include <liftbench/bench/ports/punctuality.hpp>
#include <liftbench/bench/results/result.hpp>
#include <liftbench/bench/run/rig.hpp>

namespace liftbench::bench {

/// All that a real-time run adds to a rig: its ports and process nodes, the pacer, and the judge
/// of the bench's own punctuality.
class RealTime {
public:
    struct Callbacks {
        /// Every node has been heard, and the scenario's clock starts now.
        std::function<void()> start;

        /// The nodes' health was just sampled.
        std::function<void()> sampled;
        std::function<void(const MessageInfo& wire)> motor_rested;
        std::function<void(std::string_view node, std::string_view line)> output;
        std::function<void(const std::string&)> warn;
        std::function<void(const std::string&)> waiting;
        std::function<bool()> interrupted;
    };

    /// Waits for the interfaces to be free, creates those that are missing, and opens them.
    /// Throws UserError.
    RealTime(Rig& rig, Callbacks callbacks);
    RealTime(const RealTime&) = delete;
    RealTime& operator=(const RealTime&) = delete;
    ~RealTime();

    /// Until the simulator is stopped. Throws UserError if a node is never heard.
    void run();

    Punctuality& punctuality() { return punctuality_; }

    /// Counts the losses on every link, once the run is over.
    RealTimeFigures finish();

private:
    void lock(const std::string& interface);
    Port& open_port(const std::string& interface);
    WirePort& wire_port();
    void port_input(const std::string& interface, const Frame& frame);
    void supervise();
    void await_nodes();
    std::vector<const Link*> links() const;

    Rig& rig_;
    const BenchSpec& bench_;
    Callbacks callbacks_;
    std::vector<Descriptor> locks_;
    std::map<std::string, Port> ports_;
    std::optional<WirePort> wire_port_;
    std::map<NodeIndex, ProcessNode> nodes_;
    Pacer pacer_;  // lets go of the sockets before they close
    Punctuality punctuality_;
    std::optional<Time> origin_;
    std::map<const Link*, std::uint64_t> lost_before_start_;
    sim::Alarm supervision_;
};

}  // namespace liftbench::bench
