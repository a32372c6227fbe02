#pragma once

// All that a run depends on, with every name and default resolved.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/spec/chip_settings.hpp>
#include <liftbench/bench/spec/connection.hpp>
#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/bench/spec/rule.hpp>
#include <liftbench/can_db/core/enum_index.hpp>
#include <liftbench/can_db/host/frame_map.hpp>

namespace liftbench::bench {

struct Scenario;

enum class Placement : std::uint8_t { builtin, process, emulated, external, simulated };

constexpr std::string_view name_of(Placement placement) {
    return std::array{"builtin", "process", "emulated", "external", "simulated"}.at(
        index_of(placement));
}

/// Whether a port is a serial port's path, and not an interface's name.
constexpr bool is_serial_port(std::string_view port) {
    return port.find('/') != std::string_view::npos;
}

struct FlashSpec {
    enum class Via : std::uint8_t { swd, serial, can };

    Via via = Via::swd;
    std::string adapter = "stlink";  ///< as OpenOCD calls it
    std::string probe;
    std::filesystem::path port;
};

/// A user's own ways to handle a board. Each may be empty.
struct NodeCommands {
    std::vector<std::string> flash, reset, power_off, power_on;
};

/// Where a node takes UDS requests, and answers them.
struct Diagnostics {
    FrameId request;
    FrameId response;
    BusIndex bus = 0;
    bool fd = false;  ///< whether it wants a tester's frames as CAN FD

    /// A frame of the tester, in the format that the node wants.
    BusFrame as_sent(const Frame& frame) const {
        BusFrame sent = BusFrame::from(frame, bus);
        sent.fd = sent.switches_bitrate = fd;
        return sent;
    }
};

struct NodeSpec {
    /// Firmware inside the bench's process. With neither member set, it is the reference firmware.
    struct Builtin {
        ProgramFactory firmware;
        std::filesystem::path library;
    };

    struct Process {
        std::vector<std::string> command;
    };

    /// The board of an emulated or an external node.
    struct Board {
        bool known = false;  ///< false for any other chip, or an image that the bench does not know
        liftbench::board::Model model = liftbench::board::Model::nucleo_f103rb;
        std::filesystem::path image;  ///< if empty, the reference firmware
        std::uint32_t baud = liftbench::board::Identity{}.baud;
        ChipSettings chip;
        ChipDebugging debugging;

        liftbench::board::Family family() const { return family_of(model); }
    };

    struct External {
        std::optional<FlashSpec> flash;
        NodeCommands commands;
        std::optional<IoWiring> io;
        std::optional<FlashSpec> io_flash;

        bool has_reset_line() const { return io && io->reset.exists(); }
        bool switches_power() const {
            return !commands.power_off.empty() || (io && io->power.exists());
        }
    };

    std::string name;
    int number = 0;
    Controllers controllers;
    Placement placement = Placement::builtin;
    std::optional<Duration> jitter;
    bool fifo = false;  ///< the node sends in the order of queueing, not of priority
    /// Its firmware knows only the plant's own messages, and meets the bus through the map.
    bool through_map = false;
    std::filesystem::path folder;  ///< where the node's commands run
    std::vector<BusIndex> buses{0};
    std::string port;                        ///< of a process or an external node, on its first bus
    std::vector<std::string> further_ports;  ///< the same for each of its other buses
    std::string serial;                      ///< an external node's console
    std::optional<Diagnostics> diagnostics;
    std::vector<BusId> other_ids;  ///< what it may send beside the messages of the DBC
    /// Where the node's wires go: `bus`, or a serial port. If empty: the bench's interface, or an
    /// emulated board's own port.
    std::string wires;

    // Each placement's own settings. The settings of the other placements stay empty.
    Builtin builtin;
    Process process;
    Board board;
    External external;

    bool wires_on_bus() const { return wires == "bus"; }
    /// Whether an external node has no other wires than those on its pins.
    bool wires_on_pins() const { return wires.empty() && external.io; }

    /// The node's ports, in the order of its buses. Empty for a node inside the bench.
    std::vector<std::string> ports() const;
    bool has_port(std::string_view which) const {
        return port == which || std::ranges::count(further_ports, which) > 0;
    }

    /// Whether the node runs a user's firmware: it is neither simulated nor the reference.
    bool under_test() const;
};

struct BusSpec {
    std::string name{MessageSet::lone_bus};
    std::optional<std::uint32_t> bitrate;  ///< by the bench file or the DBC
    std::uint32_t data_bitrate = 0;        ///< above 0, the bus carries CAN FD
    std::vector<std::string> ports;        ///< those that have no node
    std::string dbc;                       ///< the names of its DBC files, if it has any
    Location where;
};

struct BenchSpec {
    std::string name;
    std::vector<BusSpec> buses{{}};
    std::vector<NodeSpec> nodes;
    std::vector<DeclaredPeriod> periods;
    /// The messages of a bench from DBC files. Null if the plant gives the messages.
    std::shared_ptr<const MessageSet> network;
    /// For a plant on a user's frames: those frames, and where its messages are in them.
    std::vector<MessageInfo> frames;
    std::vector<MappedMessage> map;
    std::vector<Location> message_places;  ///< where each of `network` or `frames` is defined
    std::vector<RuleText> rules;
    std::vector<std::filesystem::path> files;  ///< the DBC files and libraries that it names
    std::vector<std::string> warnings;         ///< of what is odd in those files
    std::string wires;                         ///< the interface for the wires of process nodes
    std::optional<Duration> start_timeout;
    Duration lateness_budget = 50ms;
    bool rest_without_refresh = true;

    std::vector<std::string> node_names() const;

    bool has(Placement placement) const {
        return std::ranges::count(nodes, placement, &NodeSpec::placement) > 0;
    }

    /// Whether several nodes are on this interface, and so hear each other directly.
    bool is_shared(std::string_view port) const {
        return std::ranges::count_if(nodes,
                                     [&](const NodeSpec& node) { return node.has_port(port); }) > 1;
    }

    /// What traces and logs call the bus: its name, or for a lone bus its first port or `vcan0`.
    std::string channel_of(BusIndex bus) const;

    /// Every SocketCAN interface that the bench uses, once each.
    std::vector<std::string> interfaces() const;
};

/// The messages of a plant on a bench, with the user's frames if the bench has a map.
MessageSet messages_of(const PlantModel& plant, const BenchSpec& bench);

struct RunSpec {
    std::string name;
    std::string source;                        ///< the argument of `run` that gives this run
    Controllers about;                         ///< the controllers that the run tests
    std::vector<std::filesystem::path> files;  ///< the files that the run was read from
    std::shared_ptr<const PlantModel> plant;
    std::shared_ptr<const PlantSetup> setup;  ///< may be null
    BenchSpec bench;
    std::shared_ptr<const MessageSet> messages;  ///< the messages of `plant` on `bench`
    std::uint32_t seed = 1;
    std::uint32_t bitrate = 0;  ///< of the first bus
    double drop_percent = 0;
    Duration duration = never;  ///< the run ends then at the latest
    bool realtime = false;

    /// The run's steps and faults. A file that only gives the plant work has none.
    std::shared_ptr<const Scenario> scenario;

    /// One for each node. Copies of a run share them, since signals point into them.
    std::shared_ptr<const std::vector<PinOwner>> pin_owners =
        std::make_shared<const std::vector<PinOwner>>();
    std::vector<ConnectLine> connections;
    std::vector<Rule> rules;  ///< the bench's, and then the scenario's
    std::vector<std::string> tags;
    std::vector<std::string> requirements;
    std::vector<std::string> matrix;  ///< this run's value of each of its variables: `rpm=900`

    BitRates rates(BusIndex bus) const {
        const BusSpec& its = bench.buses[bus];
        return {bus == 0 ? bitrate : its.bitrate.value_or(0), its.data_bitrate};
    }
    std::vector<BitRates> all_rates() const;

    /// Whether the node must be heard soon after it starts. A plant's nodes all must, and any other
    /// only if it has a periodic message.
    bool must_speak(std::size_t node) const;

    SignalScope signal_scope() const { return {*messages, plant->signals(), *pin_owners}; }
    bool has_work() const { return setup && setup->has_work(); }
};

}  // namespace liftbench::bench
