#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/user_plant/pinned_wires.hpp>
#include <liftbench/can_db/host/dbc/encode.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// Firmware changes its pins one after another. A wire takes their values once they have stood this
/// long, and two choices may be asserted together for less than `longest_conflict`.
constexpr Duration settling_time = 20us;
constexpr Duration longest_conflict = 1ms;

/// A motor or a lamp does not follow the edges of a wave that is this fast.
constexpr double slowest_pwm_hz = 50;

NodePin source_of(const ConnectLine& line) { return NodePin::at(line.source().place); }

}  // namespace

PinnedWires::Wire::Wire(PinnedWires& all, const MessageInfo& of)
    : message{of},
      settled{all.rig_.simulator(), sim::Phase::monitors, [this, &all] { all.write(*this); }} {}

PinnedWires::PinnedWires(Rig& rig) : rig_{rig} {
    for (const ConnectLine& line : rig.spec().connections) {
        if (!line.drives_wire()) continue;
        const auto known = std::ranges::find_if(
            wires_, [&](const Wire& each) { return &each.message == line.to.message; });
        Wire& wire = known != wires_.end() ? *known : wires_.emplace_back(*this, *line.to.message);
        wire.lines.push_back(&line);
        rig.pins().watch(source_of(line));
    }
    rig.pins().on_change([this](NodePin pin, const PinState&) { pin_changed(pin); });
    rig.wires().watch(*this);
}

// The bench puts the wires of a chip that has stopped to rest, but its pins stay as they were.
void PinnedWires::wire_changed(const Frame& value) {
    for (Wire& wire : wires_) {
        if (is_rest(value) && wire.message.id == value.id &&
            rig_.node(wire.message.node.value_or(0)).health().failure)
            wire.settled.set_no_later_than(rig_.simulator().now());
    }
}

void PinnedWires::pin_changed(NodePin pin) {
    for (Wire& wire : wires_) {
        for (const ConnectLine* line : wire.lines) {
            if (source_of(*line).place() == pin.place())
                wire.settled.set_no_later_than(rig_.simulator().now());
        }
    }
}

void PinnedWires::write(Wire& wire) {
    const NodeIndex node = wire.message.node.value_or(0);
    if (!rig_.node(node).health().powered) {
        wire.conflict_since = never;
        return;
    }
    Frame value = wire.message.initial.classic();
    std::vector<const ConnectLine*> asserted;
    for (const ConnectLine* line : wire.lines) {
        const PinState& state = rig_.pins().state(source_of(*line));
        const PinAspect aspect = aspect_of(*line->source().field);
        const bool is_pwm = state.hz >= slowest_pwm_hz;
        if (!is_pwm && state.time + settling_time > rig_.simulator().now())
            return wire.settled.set_after(longest_conflict);
        if (state.floating) continue;
        const dbc::Signal& field = *line->to.field;
        const double level =
            is_pwm && aspect == PinAspect::level ? 1 : line->transform.of(value_of(state, aspect));
        if (!line->choice && field.kind == dbc::Signal::Kind::flag) {
            dbc::set_raw_value(field, value.data, level > 0 ? 1 : 0);
        } else if (!line->choice) {
            const auto [least, most] = dbc::range_of(field);
            dbc::set_raw_value(field, value.data,
                               std::llround(std::clamp(level, least, most) / field.factor));
        } else if (level != 0) {
            for (const ConnectLine* earlier : asserted) {
                if (earlier->to.field == &field) return note_conflict(wire, *earlier, *line);
            }
            asserted.push_back(line);
            dbc::set_raw_value(field, value.data, line->choice.value_or(0));
        }
    }
    wire.conflict_since = never;
    rig_.wires().write(node, value);
}

void PinnedWires::note_conflict(Wire& wire, const ConnectLine& one, const ConnectLine& other) {
    const Time now = rig_.simulator().now();
    wire.conflict_since = std::min(wire.conflict_since, now);
    if (now < wire.conflict_since + longest_conflict)
        return wire.settled.set(wire.conflict_since + longest_conflict);
    const auto words = [](const ConnectLine& line) {
        return fmt::format("{} by {}", format_field(*line.to.field, line.choice.value_or(0)),
                           line.source().name());
    };
    rig_.findings().report(
        contract_monitor, {"two choices", wire.message.family},
        fmt::format("{} is commanded both {} and {}", one.to.name(), words(one), words(other)));
}

}  // namespace liftbench::bench
