#include <cctype>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <liftbench/bench/config/node_config.hpp>
#include <liftbench/bench/nodes/process_node.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr Duration time_to_exit = 500ms;

}  // namespace

ProcessNode::ProcessNode(const RunSpec& run, NodeIndex index, std::vector<Port*> ports,
                         WirePort& wires, OnOutput on_output)
    : run_{run},
      spec_{run.bench.nodes[index]},
      index_{index},
      ports_{std::move(ports)},
      wires_{wires},
      on_output_{std::move(on_output)} {
    for (Port* port : ports_) {
        if (spec_.fifo) port->ignore_priority();
    }
}

ProcessNode::~ProcessNode() {
    if (!child_) return;
    child_->ending(time_to_exit);
    child_->read_output(on_output_, true);
}

void ProcessNode::power_on(ResetCause cause) {
    config_file_ = MemoryFile{node_config_json(run_, spec_, cause)};
    health_ = {.powered = true, .starts = health_.starts + 1};
    if (health_.starts == 1) start(ChildProcess::Start::checked);
}

ChildProcess::Environment ProcessNode::environment() const {
    ChildProcess::Environment variables{{"LIFTBENCH_BUS", spec_.port},
                                        {"LIFTBENCH_CONFIG", config_file_.path()},
                                        {"PYTHONUNBUFFERED", "1"}};
    if (!run_.bench.wires.empty()) variables["LIFTBENCH_WIRES"] = run_.bench.wires;
    for (const Port* port : ports_) {
        std::string name = run_.bench.buses[port->bus()].name;
        if (name == MessageSet::lone_bus) continue;
        for (char& c : name) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
        variables["LIFTBENCH_BUS_" + name] = port->link().name();
    }
    return variables;
}

bool ProcessNode::type(std::string_view text) {
    return running() && input_.write &&
           std::cmp_equal(write(input_.write.get(), text.data(), text.size()), text.size());
}

void ProcessNode::start(ChildProcess::Start how) {
    if (takes_input(run_, index_)) {
        input_ = make_pipe();
        fcntl(input_.write.get(), F_SETFL, O_NONBLOCK);
    }
    try {
        child_ = std::make_unique<ChildProcess>(spec_.process.command, spec_.folder, environment(),
                                                how, input_.read ? input_.read.get() : -1);
    } catch (const UserError& error) {
        throw UserError{
            fmt::format("node {}: {}; check its command, which starts in {} (a program there "
                        "is written ./name)",
                        quote(spec_.name), error.what(), spec_.folder.string())};
    }
    for (Port* port : ports_) port->admit(index_);
}

void ProcessNode::power_off() {
    if (child_) child_->kill();
    killed_ = child_ != nullptr;
    health_ = {.starts = health_.starts};
    for (Port* port : ports_) port->silence(index_, !run_.bench.is_shared(port->link().name()));
    wires_.rest(index_);
}

void ProcessNode::heard() {
    if (health_.powered && !std::exchange(health_.heard, true)) wires_.refresh();
}

void ProcessNode::supervise(Time now, Time wall) {
    if (killed_ && child_->ending()) {
        child_->read_output(on_output_, true);
        child_.reset();
        killed_ = false;
        gone_since_ = wall;
    }
    // Until `gone_since_` the sockets may hold frames of the last program.
    if (!child_ && health_.powered && !health_.failure && now > gone_since_)
        start(ChildProcess::Start::hasty);
    if (!running()) return;
    if (const std::optional<std::string> ending = child_->ending())
        health_.failure = {*ending, {"exit"}};
    child_->read_output(on_output_, health_.failure.has_value());
    if (health_.failure) {
        child_.reset();
        wires_.rest(index_);
    }
}

void ProcessNode::terminate() {
    if (child_) child_->terminate();
}

}  // namespace liftbench::bench
