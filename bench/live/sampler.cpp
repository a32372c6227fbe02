#include <limits>

#include <liftbench/bench/live/sampler.hpp>
#include <liftbench/bench/scenario/step_runner.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::live {
namespace {

/// A node that has sent a NodeStatus counts as silent after this many periods without one.
constexpr int missed_statuses = 3;

}  // namespace

Setup setup_of(const RunSpec& spec, const PlantView& view) {
    const MessageSet& messages = *spec.messages;
    Setup setup{.name = printable(spec.name),
                .building = printable(spec.plant->name()),
                .bench = printable(spec.bench.name),
                .seed = spec.seed,
                .bitrate = spec.bitrate,
                .realtime = spec.realtime,
                .plant = view.setup(spec)};
    for (const NodeSpec& node : spec.bench.nodes)
        setup.nodes.push_back({printable(node.name), std::string{name_of(node.placement)}});
    for (const MessageInfo& message : messages.network()) {
        setup.messages.push_back({message.id.raw(), message.name,
                                  message.node ? setup.nodes[*message.node].name : "plant"});
    }
    for (const MessageInfo& message : messages.all()) {
        if (message.traits.can_stick) setup.parts.emplace_back(message.short_name());
    }
    return setup;
}

Sampler::Sampler(Rig& rig, PlantView& view)
    : rig_{rig},
      view_{view},
      traffic_(rig.messages().network().size()),
      violations_{
          rig.channels(), violation_channel, [this](const auto& sample) {
              const Violation& found = sample.value;
              if (found.omitted)
                  ++(found.severity == Severity::error ? unlisted_errors_ : unlisted_warnings_);
          }} {
    view.watch(rig);
}

void Sampler::frame(Time time, const BusFrame& frame, bool delivered) {
    const MessageInfo* message = rig_.messages().find_on_network(frame.id);
    if (message == nullptr && !unknown_.contains(frame.id.raw())) {
        if (unknown_.size() == most_unknown_ids) return;
        unknown_[frame.id.raw()] = traffic_.size();
        traffic_.emplace_back();
    }
    Traffic& row =
        traffic_[message == nullptr ? unknown_[frame.id.raw()] : rig_.messages().row(*message)];
    if (delivered) {
        row.gap = row.any_delivered() ? time - row.time : Duration{0};
        row.last = frame.classic();
        row.time = time;
    } else {
        row.last.id = frame.id;
        ++row.dropped;
    }
    ++row.count;
    row.sent = time;
}

State Sampler::state(StepRunner& runner) {
    const Time now = runner.clock();
    if (now - measured_ >= 1s) {
        const Duration busy = rig_.bus(0).totals().busy;
        bus_load_ = to_seconds(busy - busy_) / to_seconds(now - measured_);
        busy_ = busy;
        measured_ = now;
    }
    const Plant::Work work = rig_.plant().work();
    State state{.time = to_seconds(now),
                .work_done = static_cast<std::uint32_t>(work.done),
                .work_total = static_cast<std::uint32_t>(work.total),
                .unlisted_errors = static_cast<double>(unlisted_errors_),
                .unlisted_warnings = static_cast<double>(unlisted_warnings_),
                .bus_load = bus_load_};
    view_.sample(runner.effects(), state);
    read_nodes(state, now);
    read_effects(state, runner);
    return state;
}

void Sampler::read_nodes(State& state, Time now) const {
    for (NodeIndex index = 0; index < rig_.node_count(); ++index) {
        const Health health = rig_.node(index).health();
        const ErrorCounters& errors = rig_.bus(0).counters(rig_.endpoint_of(index, 0));
        state.nodes.push_back({.powered = health.powered,
                               .silent = !health.heard,
                               .starts = health.starts,
                               .transmit_errors = static_cast<std::uint32_t>(errors.transmit),
                               .receive_errors = static_cast<std::uint32_t>(errors.receive),
                               .failure = printable(health.failure ? health.failure->text : "")});
    }
    for (const MessageInfo& message : rig_.messages().network()) {
        const Traffic& row = traffic_[rig_.messages().row(message)];
        if (message.sender != MessageInfo::Sender::node_status || !message.node || row.count == 0)
            continue;
        State::Node& node = state.nodes[*message.node];
        const dbc::Signal& field = message.signals.front();
        if (row.any_delivered())
            node.status = format_field(field, dbc::raw_value(field, row.last.data));
        if (message.periodic() && now - row.sent > missed_statuses * message.period)
            node.silent = true;
    }
}

void Sampler::read_effects(State& state, StepRunner& runner) const {
    for (const Effect& effect : runner.effects()) {
        if (state.effects.size() == most_effects) return;
        const Step* const* begun = std::get_if<const Step*>(&effect.begun);
        const Step::Action* action = begun == nullptr ? nullptr : &(*begun)->action;
        const auto* of_plant = std::get_if<PlantAction>(action);
        if (of_plant != nullptr && view_.is_brief(*of_plant)) continue;
        const bool is_fault = action == nullptr || std::holds_alternative<Fault>(*action);
        const auto active = faults_.find(effect.text);
        state.effects.push_back({effect.over == never ? std::numeric_limits<double>::infinity()
                                                      : to_seconds(effect.over),
                                 is_fault && (active == faults_.end() || active->second == 0),
                                 std::string{effect.text}});
    }
}

}  // namespace liftbench::bench::live
