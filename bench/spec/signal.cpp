#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/spec/signal.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

const dbc::Signal& age_field() {
    static const dbc::Signal field{.name = "age", .unit = "s"};
    return field;
}

Signal find_plant_signal(std::span<const dbc::Signal> signals, std::string_view name,
                         const Location& where) {
    std::vector<std::string> names;
    for (const dbc::Signal& field : signals) {
        if (lower(field.name) == lower(name)) return Signal::of_plant(signals, names.size());
        names.emplace_back(field.name);
    }
    throw InputError{where,
                     fmt::format("the plant has no {}; {}", quote(name), suggest(name, names))};
}

Signal field_of(const MessageInfo& message, std::string_view field, const Location& where) {
    if (lower(field) == age_field().name && !message.is_wire())
        return {Signal::Source::age, &message, &age_field()};
    if (!field.empty())
        return {Signal::Source::message, &message, &find_field(message, field, where)};
    if (message.signals.size() == 1)
        return {Signal::Source::message, &message, message.signals.data()};
    std::vector<std::string_view> names;
    names.reserve(message.signals.size());
    for (const dbc::Signal& each : message.signals) names.push_back(each.name);
    throw InputError{where, fmt::format("{} has several fields; add one of: .{}",
                                        message.short_name(), fmt::join(names, ", ."))};
}

[[noreturn]] void reject_medium(std::string_view name, const SignalScope& scope,
                                const Location& where) {
    std::vector<std::string> names;
    for (const MessageInfo& message : scope.messages.all())
        names.push_back(
            fmt::format("{}.{}", message.is_wire() ? "wire" : "bus", message.short_name()));
    for (const dbc::Signal& field : scope.of_plant)
        names.push_back(fmt::format("plant.{}", field.name));
    const auto bare = std::ranges::find_if(names, [&](const std::string& full) {
        return lower(full.substr(full.find('.') + 1)) == lower(name.substr(0, name.find('.')));
    });
    throw InputError{where,
                     fmt::format("{} is no signal, which begins with bus., wire. or plant.; {}",
                                 quote(name), suggest(bare == names.end() ? name : *bare, names))};
}

}  // namespace

std::string Signal::name() const {
    if (source == Source::plant) return fmt::format("plant.{}", field->name);
    return fmt::format("{}.{}{}{}", message->is_wire() ? "wire" : "bus", message->short_name(),
                       field->name == "value" ? "" : ".",
                       field->name == "value" ? "" : field->name);
}

std::string Signal::format(double value) const {
    if (field->kind == dbc::Signal::Kind::flag || field->kind == dbc::Signal::Kind::choice)
        return format_field(*field, std::llround(value));
    if (std::isinf(value)) return "infinite";
    return fmt::format("{:.10g}{}{}", value, field->unit.empty() ? "" : " ", field->unit);
}

bool names_a_signal(std::string_view word) {
    const std::string text = lower(word);
    return text.starts_with("bus.") || text.starts_with("wire.") || text.starts_with("plant.");
}

std::vector<Signal> find_signals(std::string_view name, const SignalScope& scope,
                                 const Location& where) {
    if (!names_a_signal(name)) reject_medium(name, scope, where);
    const MessageSet& messages = scope.messages;
    const std::string medium = lower(name.substr(0, name.find('.')));
    const std::string_view rest = name.substr(medium.size() + 1);
    if (medium == "plant") return {find_plant_signal(scope.of_plant, rest, where)};

    const std::size_t dot = std::min(rest.find('.'), rest.size());
    const std::string_view field = rest.substr(std::min(dot + 1, rest.size()));
    std::vector<Signal> signals;
    for (const MessageInfo* message :
         find_messages(messages, medium == "bus" ? messages.network() : messages.wires(),
                       rest.substr(0, dot), where))
        signals.push_back(field_of(*message, field, where));
    return signals;
}

Time next_passing(const sim::Segment& segment, double level, Time now) {
    Time first = never;
    for (const double offset : {-Signal::resolution, 0.0, Signal::resolution}) {
        for (const sim::Crossing way : {sim::Crossing::falling, sim::Crossing::rising})
            first = std::min(first, segment.crossing(level + offset, way, now));
    }
    return first;
}

}  // namespace liftbench::bench
