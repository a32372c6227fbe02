#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include <liftbench/bench/user_plant/connections.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {
namespace {

/// A source that changes without an event, such as a door's gap, is read this often.
constexpr Duration source_sampling_period = 5ms;

dbc::Signal::Limits range_of_target(const Signal& to) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (to.message != nullptr) return dbc::range_of(*to.field);
    if (to.field->kind == dbc::Signal::Kind::flag) return {-infinity, infinity};
    if (to.source == Signal::Source::pin) return {0, highest_value(aspect_of(*to.field))};
    return dbc::range_of(*to.field);
}

}  // namespace

Connections::Connections(Rig& rig)
    : rig_{rig},
      from_messages_(rig.messages().all().size()),
      sampling_{rig.simulator(), sim::Phase::monitors, [this] { read_plant(); }} {
    for (const ConnectLine& connection : rig.spec().connections) {
        if (connection.drives_wire()) continue;
        Line line{&connection, range_of_target(connection.to)};
        const Signal from = connection.source();
        if (!connection.from) {
            pass_on(line, 0);
        } else if (from.source == Signal::Source::pin) {
            rig.pins().watch(NodePin::at(from.place));
            follow_pin(from_pins_.emplace_back(line), {.floating = true});
        } else if (from.message == nullptr ||
                   (from.message->is_wire() && from.message->traits.continuous)) {
            from_plant_.push_back(line);
        } else {
            from_messages_[rig.messages().row(*from.message)].push_back(line);
        }
    }
    rig.watch_messages(*this);
    rig.wires().watch(*this);
    for (const Frame& value : rig.wires().values()) wire_changed(value);
    rig.pins().on_change([this](NodePin pin, const PinState& state) {
        for (Line& line : from_pins_) {
            if (line.connection->source().place == pin.place()) follow_pin(line, state);
        }
    });
    rig.plant().watch_signals([this] { read_plant(); });
    if (!rig.spec().bench.network) sampling_.set_after(Duration{0});
}

// A floating pin asserts nothing, and a wave that is too fast to follow reaches another pin whole.
void Connections::follow_pin(Line& line, const PinState& state) {
    const ConnectLine& connection = *line.connection;
    const PinAspect aspect = aspect_of(*connection.source().field);
    const bool negates = connection.transform.negates;
    const bool to_pin = connection.to.source == Signal::Source::pin;
    const bool is_wave = aspect == PinAspect::level && state.is_blurred();
    if (to_pin && state.floating) {
        line.value.reset();
        return rig_.pins().release(&connection);
    }
    const auto takes_levels = [](PinAspect to) {
        return to == PinAspect::level || to == PinAspect::open_drain;
    };
    if (!to_pin || !is_wave || !takes_levels(aspect_of(*connection.to.field)))
        return pass_on(line, state.floating && negates ? 1 : value_of(state, aspect));
    line.value.reset();
    Signal duty = connection.to;
    Signal hz = connection.to;
    duty.field = &pin_field(PinAspect::duty);
    hz.field = &pin_field(PinAspect::hz);
    const std::array<std::pair<Signal, double>, 2> wave{
        {{duty, negates ? 1 - state.duty : state.duty},
         {hz, std::min(state.hz, highest_value(PinAspect::hz))}}};
    rig_.pins().set(wave, &connection, true);
}

// The lift's signals may change without a call. A user's plant changes only at its steps.
void Connections::read_plant() {
    for (Line& line : from_plant_) {
        const Signal& from = line.connection->source();
        pass_on(line,
                from.message == nullptr
                    ? rig_.plant().sensed(from.place)
                    : dbc::physical_value(*from.field, rig_.plant().read(from.message->id).data));
    }
    if (!rig_.spec().bench.network && !from_plant_.empty())
        sampling_.set_no_later_than(rig_.simulator().now() + source_sampling_period);
}

bool Connections::watches(FrameId id) const {
    const auto is_source = [&](BusIndex bus) {
        const MessageInfo* message = rig_.messages().find_on_network({id, bus});
        return message != nullptr && !from_messages_[rig_.messages().row(*message)].empty();
    };
    for (std::size_t bus = 0; bus < rig_.buses().size(); ++bus) {
        if (is_source(static_cast<BusIndex>(bus))) return true;
    }
    return is_source(off_bus);
}

void Connections::frame_ended(EndpointIndex /*sender*/, const BusFrame& frame, Fate fate) {
    const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
    if (message == nullptr || fate != Fate::delivered || frame.length != message->length ||
        !is_sealed(*message, message->protection, frame))
        return;
    for (Line& line : from_messages_[rig_.messages().row(*message)]) {
        const dbc::Signal& field = *line.connection->source().field;
        if (presence(*message, field, frame.bytes()) == dbc::Presence::present)
            pass_on(line, dbc::physical_value(field, frame.data));
    }
}

void Connections::wire_changed(const Frame& value) {
    const MessageInfo& wire = *rig_.messages().find(value.id);
    const Frame present = is_rest(value) ? wire.initial.classic() : value;
    for (Line& line : from_messages_[rig_.messages().row(wire)])
        pass_on(line, dbc::physical_value(*line.connection->source().field, present.data));
}

// A NaN from firmware must not become the plant's, which would make the run invalid.
void Connections::pass_on(Line& line, double source) {
    const ConnectLine& connection = *line.connection;
    const Signal& to = connection.to;
    const double value = connection.transform.of(source);
    if (!std::isfinite(value)) {
        if (connection.source().message == nullptr || std::exchange(line.warned, true)) return;
        return rig_.findings().report(contract_monitor, {"range", connection.source().name()},
                                      fmt::format("{} is {}, which {} cannot take",
                                                  connection.source().name(), source, to.name()));
    }
    if (std::exchange(line.value, value) == value) return;
    const double held = within_range(line, value);
    if (to.source == Signal::Source::plant) return rig_.plant().drive(to.place, held);
    if (to.source == Signal::Source::pin)
        return rig_.pins().set(std::array{std::pair{to, held}}, &connection, true);
    rig_.node(to.message->node.value_or(0))
        .simulated()
        ->drive(*to.message, {static_cast<std::size_t>(to.field - to.message->signals.data()),
                              {dbc::nearest_bits(*to.field, dbc::to_raw(*to.field, held))}});
}

// A sensor stops at the ends of its range.
double Connections::within_range(Line& line, double value) {
    const Signal& to = line.connection->to;
    const double held = std::clamp(value, line.range.least, line.range.most);
    const double step = to.field->type == dbc::Signal::Type::floating ? Signal::resolution
                                                                      : std::abs(to.field->factor);
    if (std::abs(held - value) >= step && !std::exchange(line.warned, true))
        rig_.events().warn(fmt::format(
            "at {:.3f} s {} should be {:.6g}, and stops at the end of its range, {:.6g}",
            to_seconds(rig_.clock()), to.name(), value, held));
    return held;
}

}  // namespace liftbench::bench
