#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <liftbench/bench/scenario/signal.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

constexpr Field age_field{.name = "age", .unit = "s"};

Signal find_plant_signal(std::string_view name, const Location& where) {
    std::vector<std::string> names;
    for (const Field& field : plant_fields) {
        if (field.name == lower(name)) return {.field = &field};
        names.emplace_back(field.name);
    }
    throw InputError{where,
                     fmt::format("the plant has no {}; {}", quote(name), suggest(name, names))};
}

Signal field_of(const MessageInfo& message, std::string_view field, const Location& where) {
    const MessageType& type = *message.type;
    if (lower(field) == age_field.name && !is_wire(message.id))
        return {Signal::Source::age, message.id, &age_field};
    if (!field.empty())
        return {Signal::Source::message, message.id, &find_field(type, field, where)};
    if (type.fields.size() == 1) return {Signal::Source::message, message.id, type.fields.data()};
    std::vector<std::string_view> names;
    for (const Field& each : type.fields) names.push_back(each.name);
    throw InputError{where, fmt::format("{} has several fields; add one of: .{}",
                                        signal_name(message.id), fmt::join(names, ", ."))};
}

[[noreturn]] void reject_medium(std::string_view name, const MessageSet& messages,
                                const Location& where) {
    std::vector<std::string> names;
    for (const MessageInfo& message : messages.all())
        names.push_back((is_wire(message.id) ? "wire." : "bus.") + signal_name(message.id));
    for (const Field& field : plant_fields) names.push_back(fmt::format("plant.{}", field.name));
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
    return fmt::format("{}.{}{}{}", is_wire(id) ? "wire" : "bus", signal_name(id),
                       field->name == "value" ? "" : ".",
                       field->name == "value" ? "" : field->name);
}

std::string Signal::format(double value) const {
    if (field->kind == Field::Kind::flag || field->kind == Field::Kind::choice)
        return format_field(*field, std::llround(value));
    if (std::isinf(value)) return "infinite";
    return fmt::format("{:.10g}{}{}", value, field->unit.empty() ? "" : " ", field->unit);
}

bool names_a_signal(std::string_view word) {
    const std::string text = lower(word);
    return text.starts_with("bus.") || text.starts_with("wire.") || text.starts_with("plant.");
}

std::vector<Signal> find_signals(std::string_view name, const MessageSet& messages,
                                 const Location& where) {
    if (!names_a_signal(name)) reject_medium(name, messages, where);
    const std::string medium = lower(name.substr(0, name.find('.')));
    const std::string_view rest = name.substr(medium.size() + 1);
    if (medium == "plant") return {find_plant_signal(rest, where)};

    const std::size_t dot = std::min(rest.find('.'), rest.size());
    const std::string_view field = rest.substr(std::min(dot + 1, rest.size()));
    std::vector<Signal> signals;
    for (const MessageInfo* message : find_messages(
             medium == "bus" ? messages.network() : messages.wires(), rest.substr(0, dot), where))
        signals.push_back(field_of(*message, field, where));
    return signals;
}

}  // namespace liftbench::bench
