#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/user_plant/connections.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {

Connections::Connections(Rig& rig) : rig_{rig}, from_bus_(rig.messages().network_size()) {
    for (const ConnectLine& connection : rig.spec().connections) {
        Line line{&connection};
        if (connection.to.message != nullptr) line.range = dbc::range_of(*connection.to.field);
        if (!connection.from) {
            pass_on(line, 0);
        } else if (connection.from->source == Signal::Source::plant) {
            from_plant_.push_back(line);
        } else {
            from_bus_[rig.messages().row(*connection.from->message)].push_back(line);
        }
    }
    rig.watch_buses(*this);
    rig.plant().watch_signals([this] {
        for (Line& line : from_plant_)
            pass_on(line, rig_.plant().sensed(line.connection->from.value_or(Signal{}).place));
    });
}

bool Connections::watches(FrameId id) const {
    for (std::size_t bus = 0; bus < rig_.buses().size(); ++bus) {
        const std::size_t row = rig_.messages().network_row({id, static_cast<BusIndex>(bus)});
        if (row < from_bus_.size() && !from_bus_[row].empty()) return true;
    }
    return false;
}

void Connections::frame_ended(EndpointIndex /*sender*/, const BusFrame& frame, Fate fate) {
    const MessageInfo* message = rig_.messages().find_on_network(frame.bus_id());
    if (message == nullptr || fate != Fate::delivered || frame.length != message->length ||
        !is_sealed(*message, message->protection, frame))
        return;
    for (Line& line : from_bus_[rig_.messages().row(*message)]) {
        const dbc::Signal& field = *line.connection->from.value_or(Signal{}).field;
        if (presence(*message, field, frame.bytes()) == dbc::Presence::present)
            pass_on(line, dbc::physical_value(field, frame.data));
    }
}

// A NaN from firmware must not become the plant's, which would make the run invalid.
void Connections::pass_on(Line& line, double source) {
    const ConnectLine& connection = *line.connection;
    const double value = connection.transform.of(source);
    if (!std::isfinite(value)) {
        if (!connection.from || connection.from->message == nullptr ||
            std::exchange(line.warned, true))
            return;
        return rig_.findings().report(
            contract_monitor, {"range", connection.from->name()},
            fmt::format("{} is {}, which {} cannot take", connection.from->name(), source,
                        connection.to.name()));
    }
    if (std::exchange(line.value, value) == value) return;
    if (connection.to.source == Signal::Source::plant)
        return rig_.plant().drive(connection.to.place, value);
    drive_bus_signal(line, value);
}

// A sensor stops at the ends of its range.
void Connections::drive_bus_signal(Line& line, double value) {
    const Signal& to = line.connection->to;
    const dbc::Signal& field = *to.field;
    const auto [least, most] = line.range;
    const double held = std::clamp(value, least, most);
    if (std::abs(held - value) > std::abs(field.factor) && !std::exchange(line.warned, true))
        rig_.events().warn(
            fmt::format("at {:.3f} s {} should be {:.6g}, and stops at the end of its "
                        "range, {:.6g}",
                        to_seconds(rig_.clock()), to.name(), value, held));
    rig_.node(to.message->node.value_or(0))
        .simulated()
        ->drive(*to.message, {static_cast<std::size_t>(&field - to.message->signals.data()),
                              {dbc::nearest_bits(field, dbc::to_raw(field, held))}});
}

}  // namespace liftbench::bench
