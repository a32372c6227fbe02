#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include <liftbench/bench/os/interfaces.hpp>
#include <liftbench/bench/os/priority.hpp>
#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/slcan_line.hpp>
#include <liftbench/bench/run/real_time.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr Duration supervision_period = 20ms;

/// The clock starts only once the bench has made up for the time that starting the nodes took.
constexpr Duration caught_up = 2ms;

}  // namespace

RealTime::RealTime(Rig& rig, Callbacks callbacks)
    : rig_{rig},
      bench_{rig.spec().bench},
      callbacks_{std::move(callbacks)},
      pacer_{rig.simulator()},
      punctuality_{bench_.lateness_budget},
      supervision_{rig.simulator(), sim::Phase::monitors, [this] { supervise(); }} {
    // Every run locks in the same order, so two can never wait for each other.
    std::vector<std::string> interfaces = bench_.interfaces();
    std::ranges::sort(interfaces);
    for (const std::string& interface : interfaces) lock(interface);
    for (const std::string& interface : interfaces) create_interface(interface);

    for (const std::string& interface : bench_.ports)
        rig.connect(open_port(interface, false), "port " + interface);
    for (NodeIndex index = 0; index < bench_.nodes.size(); ++index) {
        if (!bench_.nodes[index].port.empty()) add_node(index);
    }
    for (const auto& [name, port] : ports_) links_.push_back(&port.link());
    for (const auto& [name, line] : wire_lines_) links_.push_back(&line.link);
    if (!processes_.empty()) {
        cpu_waits_.emplace(bench_.nodes.size(), [this](std::size_t node, Time at, Duration waited) {
            if (origin_ && at > *origin_)
                punctuality_.node_waited(node, bench_.nodes[node].name, at - *origin_, waited);
        });
    }
    supervision_.set_after(Duration{0});
}

RealTime::~RealTime() {
    for (auto& [index, node] : processes_) node.terminate();
}

void RealTime::lock(const std::string& interface) {
    for (bool first = true; !callbacks_.interrupted(); first = false) {
        if (std::optional<Descriptor> held = try_lock_interface(interface)) {
            locks_.push_back(std::move(*held));
            return;
        }
        if (first)
            callbacks_.waiting(fmt::format("waiting for another run to finish with {}", interface));
        std::this_thread::sleep_for(100ms);
    }
}

void RealTime::add_node(NodeIndex index) {
    const NodeSpec& spec = bench_.nodes[index];
    const bool external = spec.placement == Placement::external;
    const bool first = !ports_.contains(spec.port);
    Port& port = open_port(spec.port, external);
    if (first && bench_.is_shared(spec.port)) {
        rig_.connect(port, "port " + spec.port);
        if (spec.port != adapter_name_) {
            callbacks_.events.warn(
                fmt::format("the nodes on {} hear each other directly: between them no frame "
                            "waits for arbitration or its bit time",
                            spec.port));
        }
    }
    const auto output = [this, &spec](std::string_view line) {
        callbacks_.events.output(spec.name, line);
    };
    if (external) {
        rig_.mount(index,
                   externals_.try_emplace(index, rig_.spec(), index, port, wire_port(spec), output)
                       .first->second);
    } else {
        rig_.mount(index,
                   processes_.try_emplace(index, rig_.spec(), index, port, wire_port(spec), output)
                       .first->second);
    }
}

Port& RealTime::open_port(const std::string& name, bool has_board) {
    if (const auto found = ports_.find(name); found != ports_.end()) return found->second;
    std::unique_ptr<FrameDevice> device =
        has_board ? open_board_port(name, rig_.spec().bitrate) : open_link_socket(name);
    const auto on_input = [this, name](const Frame& frame) { port_input(name, frame); };
    Port& port = ports_
                     .try_emplace(name, name, std::move(device), rig_.simulator(), pacer_,
                                  rig_.messages(), on_input)
                     .first->second;
    if (!has_board) return port;
    port.on_any_frame = [this, name](const Frame& frame) {
        for (auto& [index, node] : externals_) {
            if (bench_.nodes[index].port == name) node.overhear(frame, rig_.simulator().now());
        }
    };
    if (is_physical(name)) watch_adapter(port);
    return port;
}

void RealTime::watch_adapter(Port& port) {
    if (adapter_) {
        throw UserError{fmt::format(
            "{} and {} are both adapters, and a bench has one bus; put all boards on one",
            adapter_name_, port.link().name())};
    }
    adapter_name_ = port.link().name();
    port.make_physical(rig_.bus());
    adapter_ = std::make_unique<AdapterWatch>(
        port.link(),
        AdapterWatch::Callbacks{
            .invalid = [this](const std::string& why) { punctuality_.invalidate(why); },
            .unacknowledged =
                [this] {
                    for (auto& [index, node] : externals_) {
                        if (bench_.nodes[index].port == adapter_name_) node.unacknowledged();
                    }
                },
            .error =
                [this](const std::string& text) {
                    callbacks_.events.output(adapter_name_, text);
                }});
}

WirePort& RealTime::wire_port(const NodeSpec& node) {
    const auto live = [this, wires = node.wires](NodeIndex index) {
        return bench_.nodes[index].wires == wires &&
               ((processes_.contains(index) && processes_.at(index).running()) ||
                (externals_.contains(index) && externals_.at(index).running()));
    };
    const WirePort::Callbacks callbacks{
        .live = live,
        .heard = [this](NodeIndex index) { heard(index); },
        .timed_out = callbacks_.events.motor_rested,
        .silent = bench_.rest_without_refresh ? callbacks_.events.wire_silent : nullptr};
    if (node.wires_on_bus()) {
        if (!bus_wires_) bus_wires_ = std::make_unique<BusWires>(rig_, callbacks);
        return bus_wires_->port();
    }
    const std::string& name = node.wires.empty() ? bench_.wires : node.wires;
    if (const auto found = wire_lines_.find(name); found != wire_lines_.end())
        return found->second.port;
    std::unique_ptr<FrameDevice> device;
    if (is_serial_port(name)) {
        auto line = std::make_unique<SlcanLine>(name, node.board.baud);
        line->on_text = [this, &node](std::string_view text) {
            callbacks_.events.output(node.name, text);
        };
        device = std::move(line);
    } else {
        device = open_link_socket(name);
    }
    return wire_lines_
        .try_emplace(name, name, std::move(device), pacer_, rig_.simulator(), rig_.messages(),
                     rig_.wires(), callbacks)
        .first->second.port;
}

// On a shared port only a node's own messages show that it is there.
void RealTime::port_input(const std::string& port, const Frame& frame) {
    const MessageInfo* message = rig_.messages().find(frame.id);
    const bool shared = bench_.is_shared(port);
    for (NodeIndex index = 0; index < bench_.nodes.size(); ++index) {
        if (bench_.nodes[index].port == port &&
            (!shared || (message != nullptr && message->node == index)))
            heard(index);
    }
}

void RealTime::heard(NodeIndex index) {
    if (processes_.contains(index)) {
        processes_.at(index).heard();
    } else {
        externals_.at(index).heard();
    }
}

void RealTime::run() {
    callbacks_.pacing(true);
    try {
        pace();
    } catch (...) {
        callbacks_.pacing(false);
        throw;
    }
    callbacks_.pacing(false);
}

void RealTime::pace() {
    const Priority priority;
    const MemoryLock memory;
    had_priority_ = priority.held();
    had_locked_memory_ = memory.held();
    pacer_.run([this](Time due, Duration lateness) {
        if (origin_) punctuality_.bench_late(due - *origin_, lateness);
    });
}

void RealTime::supervise() {
    supervision_.set_after(supervision_period);
    const Time now = rig_.simulator().now();
    for (auto& [index, node] : processes_) {
        node.supervise(now, pacer_.now());
        if (cpu_waits_) cpu_waits_->watch(index, node.program());
    }
    if (cpu_waits_) cpu_waits_->sample(now);
    bool boards_up = true;
    for (auto& [index, node] : externals_) {
        node.supervise(now);
        if (const std::optional<std::string>& failure = node.command_failure())
            return fall_short(fmt::format("node {} {}", quote(bench_.nodes[index].name), *failure));
        boards_up = boards_up && node.health().heard;
    }
    if (adapter_) adapter_->supervise(now, boards_up);
    if (check_for_fd_frames()) return;
    for (const Link* link : links_) {
        if (link->gone())
            return fall_short(printable(link->name()) + " has gone; plug it in again");
    }
    if (origin_) {
        callbacks_.events.check_health();
    } else {
        await_nodes();
    }
}

/// The bench cannot go on: the run is refused, or invalid if it has begun.
void RealTime::fall_short(const std::string& why) const {
    if (!origin_) throw UserError{why};
    callbacks_.events.invalidate(why);
}

/// Makes the run invalid if any CAN FD frames have come, and returns whether they have.
bool RealTime::check_for_fd_frames() {
    const auto link = std::ranges::find_if(links_, &Link::fd_frames);
    if (link == links_.end()) return false;
    callbacks_.events.invalidate(
        fmt::format("CAN FD frames came on {} ({} so far), and this bench carries only classic "
                    "frames; send struct can_frame, and turn FD off in the sender",
                    printable((*link)->name()), (*link)->fd_frames()));
    return true;
}

void RealTime::await_nodes() {
    const Time now = rig_.simulator().now();
    std::vector<std::string> silent;
    std::string_view advice =
        "check its power, wiring, termination and bit rate with `liftbench doctor`";
    for (NodeIndex index = 0; index < bench_.nodes.size(); ++index) {
        const NodeSpec& spec = bench_.nodes[index];
        const Health health = rig_.node(index).health();
        if (spec.port.empty()) continue;
        if (health.failure && spec.placement == Placement::external)
            throw UserError{fmt::format("node {} {}", quote(spec.name), health.failure->text)};
        if (health.failure) {
            throw UserError{fmt::format("node {} {} before the run began; its command is: {}",
                                        quote(spec.name), health.failure->text,
                                        printable(shell_line(spec.process.command)))};
        }
        if (health.heard) continue;
        silent.push_back(fmt::format("node {} on {}", quote(spec.name), printable(spec.port)));
        if (spec.placement == Placement::process)
            advice =
                "a node must send a frame on $LIFTBENCH_BUS or write a wire on $LIFTBENCH_WIRES";
    }
    const Duration timeout = bench_.start_timeout.value_or(30s);
    if (!silent.empty() && now >= timeout) {
        throw UserError{fmt::format(
            "nothing was heard in {} from {}; {}, and a slow one needs a longer start_timeout",
            format_duration(timeout), fmt::join(silent, ", "), advice)};
    }
    if (!callbacks_.others_heard() || !silent.empty() ||
        (pacer_.now() - now > caught_up && now < timeout))
        return;
    origin_ = now;
    for (const Link* link : links_) lost_before_start_[link] = link->lost();
    if (adapter_) adapter_->start();
    callbacks_.start();
}

RealTimeFigures RealTime::finish() {
    std::uint64_t error_frames = 0;
    if (cpu_waits_) cpu_waits_->finish();
    if (adapter_) adapter_->finish();
    check_for_fd_frames();
    for (const Link* link : links_) {
        punctuality_.frames_lost(link->name(), link->lost() - lost_before_start_[link],
                                 link->cause_of_loss());
        error_frames += link->error_frames();
        if (link->error_frames() == 0) continue;
        callbacks_.events.warn(fmt::format("{} error frames came on {}; the last: {}",
                                           link->error_frames(), link->name(), link->last_error()));
    }
    const Lateness& lateness = punctuality_.lateness();
    return {.median_lateness = lateness.percentile(50),
            .p99_lateness = lateness.percentile(99),
            .worst_lateness = lateness.worst(),
            .worst_node_stall = punctuality_.worst_stall(),
            .lost_frames = punctuality_.lost_frames(),
            .error_frames = error_frames,
            .priority = had_priority_,
            .locked_memory = had_locked_memory_};
}

}  // namespace liftbench::bench
