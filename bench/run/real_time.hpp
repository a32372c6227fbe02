#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include <liftbench/bench/nodes/cpu_waits.hpp>
#include <liftbench/bench/nodes/external_node.hpp>
#include <liftbench/bench/nodes/process_node.hpp>
#include <liftbench/bench/ports/adapter_watch.hpp>
#include <liftbench/bench/ports/bus_wires.hpp>
#include <liftbench/bench/ports/punctuality.hpp>
#include <liftbench/bench/ports/wire_line.hpp>
#include <liftbench/bench/rig/outside.hpp>
#include <liftbench/bench/rig/result.hpp>
#include <liftbench/bench/rig/rig.hpp>

namespace liftbench::bench {

/// All that a real-time run adds to a rig: its ports, its process and external nodes, the pacer,
/// and the judge of the bench's own punctuality.
class RealTime {
public:
    struct Callbacks {
        OutsideEvents events;
        /// Whether the nodes that `RealTime` does not manage have been heard.
        std::function<bool()> others_heard;
        /// Every node has been heard, and the scenario's clock starts now.
        std::function<void()> start;
        std::function<void(bool)> pacing;
        std::function<void(const std::string&)> waiting;
        std::function<bool()> interrupted;
    };

    /// Waits for the interfaces to be free, creates those that are missing, and opens them.
    /// Throws UserError.
    RealTime(Rig& rig, Callbacks callbacks);
    RealTime(const RealTime&) = delete;
    RealTime& operator=(const RealTime&) = delete;
    ~RealTime();

    /// Runs until the simulator is stopped. Throws UserError if a node is never heard.
    void run();

    Punctuality& punctuality() { return punctuality_; }

    /// Counts the losses on every link, once the run is over. If it has `failed`, an adapter may
    /// take the blame.
    RealTimeFigures finish(bool failed);

private:
    void lock(const std::string& interface);
    void add_node(NodeIndex index);
    Port& open_port(const std::string& name, BusIndex bus, bool has_board);
    SlcanLine* open_console(const NodeSpec& node);
    std::unique_ptr<SlcanLine> open_serial_line(const std::string& path, const NodeSpec& node);
    void watch_adapter(Port& port, Adapter& adapter);
    WirePort& wire_port(const NodeSpec& node);
    void port_input(const std::string& port, const BusFrame& frame);
    void heard(NodeIndex index);
    void pace();
    void supervise();
    void fall_short(const std::string& why) const;
    bool check_for_fd_frames();
    void await_nodes();
    bool is_listening(NodeIndex index);
    void warn_of_deaf_nodes() const;
    void nobody_acknowledges_on(const std::string& port);
    bool has_listener_on_each_port(const NodeSpec& node) const;

    Rig& rig_;
    const BenchSpec& bench_;
    Callbacks callbacks_;
    std::vector<Descriptor> locks_;
    std::map<std::string, Port> ports_;
    std::map<std::string, std::size_t> listeners_at_first_;  // on each port, before any node runs
    std::map<NodeIndex, Time> listening_since_;
    std::map<std::string, AdapterWatch> adapters_;  // at most one a bus
    std::map<std::string, SlcanLine*> serial_lines_;
    std::deque<Link> consoles_;
    std::optional<WirePort> no_wires_;
    std::map<std::string, WireLine> wire_lines_;
    std::vector<const Link*> links_;  // the links of the ports and the wire lines
    std::unique_ptr<BusWires> bus_wires_;
    std::map<NodeIndex, IoBoard> io_boards_;
    std::map<NodeIndex, ProcessNode> processes_;
    std::map<NodeIndex, ExternalNode> externals_;
    Pacer pacer_;
    Punctuality punctuality_;
    std::optional<CpuWaits> cpu_waits_;  // if there are process nodes
    bool had_priority_ = false;
    bool had_locked_memory_ = false;
    std::optional<Time> origin_;
    std::map<const Link*, std::uint64_t> lost_before_start_;
    sim::Alarm supervision_;
};

}  // namespace liftbench::bench
