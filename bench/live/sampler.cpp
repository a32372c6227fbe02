#include <limits>

#include <liftbench/bench/config/fault_targets.hpp>
#include <liftbench/bench/live/sampler.hpp>
#include <liftbench/bench/scenario/step_runner.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench::live {
namespace {

/// A node that has sent a NodeStatus counts as silent after so many periods without one.
constexpr int missed_statuses = 3;

std::uint8_t byte_of(Floor floor) { return static_cast<std::uint8_t>(floor.number()); }

}  // namespace

Setup setup_of(const RunSpec& spec, const MessageSet& messages) {
    const plant::Building& building = spec.building;
    Setup setup{.name = printable(spec.name),
                .building = printable(building.name),
                .bench = printable(spec.bench.name),
                .seed = spec.seed,
                .bitrate = spec.bitrate,
                .realtime = spec.realtime,
                .fan = building.motor.heat,
                .floors = static_cast<std::uint32_t>(building.layout.floors),
                .floor_height = building.position(Floor{2}),
                .capacity = building.car.capacity};
    building.layout.for_each_landing([&](Landing landing) {
        (landing.hallway == Hallway::front ? setup.front : setup.back)
            .push_back(byte_of(landing.floor));
    });
    for (const NodeSpec& node : spec.bench.nodes)
        setup.nodes.push_back({printable(node.name), std::string{name_of(node.placement)}});
    for (const MessageInfo& message : messages.network()) {
        setup.messages.push_back({message.id.raw(), name_of(message.id),
                                  message.node ? setup.nodes[*message.node].name : "plant"});
    }
    for (const FrameId id : find_parts(messages, "*", {})) setup.parts.push_back(signal_name(id));
    return setup;
}

Sampler::Sampler(Rig& rig)
    : rig_{rig},
      traffic_(rig.messages().network().size()),
      passengers_{rig.channels(), plant::passenger_channel,
                  [this](const auto& sample) {
                      const plant::PassengerState& person = sample.value;
                      const bool riding = person.whereabouts == plant::Whereabouts::in_car;
                      people_[person.number] = {byte_of(riding ? Floor{0} : person.landing.floor),
                                                person.landing.hallway,
                                                byte_of(person.trip.to.floor)};
                      if (person.whereabouts == plant::Whereabouts::finished)
                          people_.erase(person.number);
                  }},
      violations_{
          rig.channels(), violation_channel, [this](const auto& sample) {
              const Violation& found = sample.value;
              if (found.omitted)
                  ++(found.severity == Severity::error ? unlisted_errors_ : unlisted_warnings_);
          }} {}

void Sampler::frame(Time time, const Frame& frame, bool delivered) {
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
        row.last = frame;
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
        const Duration busy = rig_.bus().totals().busy;
        bus_load_ = to_seconds(busy - busy_) / to_seconds(now - measured_);
        busy_ = busy;
        measured_ = now;
    }
    State state{.time = to_seconds(now),
                .unlisted_errors = static_cast<double>(unlisted_errors_),
                .unlisted_warnings = static_cast<double>(unlisted_warnings_),
                .bus_load = bus_load_};
    read_lift(state);
    read_nodes(state, now);
    read_effects(state, runner);
    for (const auto& [number, person] : people_) {
        if (state.people.size() == most_people) break;
        state.people.push_back(person);
    }
    return state;
}

void Sampler::read_lift(State& state) const {
    const plant::Lift& lift = rig_.lift();
    const plant::Panel& panel = lift.panel();
    state.position = lift.car().position();
    state.velocity = lift.car().velocity();
    state.load = lift.load();
    state.brake = lift.car().braked();
    for (const Hallway hallway : front_and_back) {
        for (const Side side : {Side::left, Side::right})
            state.leaves.at(2 * index_of(hallway) + index_of(side)) =
                lift.door(hallway).leaf(side).position();
    }
    state.lanterns = {panel.lantern(Direction::up), panel.lantern(Direction::down)};
    state.indicator = byte_of(panel.indicator().value_or(Floor{0}));
    lift.building().layout.for_each_button([&](Button button) {
        state.buttons.at(button.index()) = static_cast<std::uint8_t>(
            (panel.shines(button) ? 1 : 0) | (panel.pressed(button) ? 2 : 0));
    });
}

void Sampler::read_nodes(State& state, Time now) const {
    for (NodeIndex index = 0; index < rig_.node_count(); ++index) {
        const Health health = rig_.node(index).health();
        const ErrorCounters& errors = rig_.bus().counters(rig_.endpoint_of(index));
        state.nodes.push_back({.powered = health.powered,
                               .silent = !health.heard,
                               .starts = health.starts,
                               .transmit_errors = static_cast<std::uint32_t>(errors.transmit),
                               .receive_errors = static_cast<std::uint32_t>(errors.receive),
                               .failure = printable(health.failure.value_or(""))});
    }
    for (const MessageInfo& message : rig_.messages().network()) {
        const Traffic& row = traffic_[rig_.messages().row(message)];
        if (message.type->type != Type::node_status || !message.node || row.count == 0) continue;
        State::Node& node = state.nodes[*message.node];
        const Field& field = message.type->fields.front();
        if (row.any_delivered()) node.status = format_field(field, field.read(row.last.data));
        if (message.periodic() && now - row.sent > missed_statuses * message.period)
            node.silent = true;
    }
}

void Sampler::read_effects(State& state, StepRunner& runner) const {
    for (const StepRunner::Effect& effect : runner.effects()) {
        if (state.effects.size() == most_effects) return;
        const Step* const* begun = std::get_if<const Step*>(&effect.begun);
        const Step::Action* action = begun == nullptr ? nullptr : &(*begun)->action;
        if (const auto* obstruct = std::get_if<step::Obstruct>(action))
            state.blocked.at(index_of(obstruct->hallway)) = true;
        if (const auto* press = std::get_if<step::Press>(action);
            press != nullptr && press->lasts < 1s)
            continue;
        const bool is_fault = action == nullptr || std::holds_alternative<Fault>(*action);
        const auto active = faults_.find(effect.text);
        state.effects.push_back({effect.over == never ? std::numeric_limits<double>::infinity()
                                                      : to_seconds(effect.over),
                                 is_fault && (active == faults_.end() || active->second == 0),
                                 std::string{effect.text}});
    }
}

}  // namespace liftbench::bench::live
