// The step `set` for the inputs of a user's plant.

#include <algorithm>

#include <fmt/format.h>

#include <liftbench/bench/config/connect_entries.hpp>
#include <liftbench/bench/config/step_source.hpp>
#include <liftbench/bench/user_plant/user_plant.hpp>
#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

constexpr std::string_view plant_word = "plant";

void add_input_value(const StepSource& source, const std::string& name, const std::string& value,
                     const Location& where, InputChange& change, std::string& subject) {
    if (name.empty())
        throw InputError{where,
                         fmt::format("{} needs the name of an input and \"=\"", quote(value))};
    const Signal signal =
        find_signals("plant." + written_name(name), source.spec.signal_scope(), where).front();
    if (!source.spec.plant->is_input(signal.place))
        throw InputError{where,
                         signal.name() + " is an output; to force it, use the fault \"stick\""};
    require_undriven(source, signal);
    if (change.ramp > Duration{0} && signal.field->kind == dbc::Signal::Kind::flag)
        throw InputError{source.at("over"), signal.name() + " is true or false, and cannot ramp"};
    const double number = parse_plant_value(*signal.field, value, where);
    change.values.push_back({signal.place, number});
    subject += fmt::format(" {}={}", written_name(signal.field->name), signal.format(number));
}

}  // namespace

void require_undriven(const StepSource& source, const Signal& signal) {
    for (const ConnectLine& connection : source.spec.connections) {
        if (!drive_the_same(connection.to, signal)) continue;
        throw InputError{source.at("set"),
                         fmt::format("{} would be driven twice, since {} connects it{}",
                                     connection.to.name(), place_of(connection.where),
                                     signal.source == Signal::Source::pin
                                         ? ""
                                         : "; to force it, use the fault \"stick\"")};
    }
}

bool sets_plant(const StepSource& source) {
    const std::string text = lower(trim(plain_spaces(source.entry.set())));
    return source.spec.bench.network && !source.spec.plant->signals().empty() &&
           text.substr(0, text.find_first_of(" \t.")) == plant_word;
}

StepMeaning read_plant_set(const StepSource& source) {
    const std::string text{trim(plain_spaces(source.entry.set()))};
    InputChange change{.ramp = from_seconds(source.entry.over()), .stays = !source.has("for")};
    std::string subject{plant_word};
    const std::string rest = text.substr(std::min(plant_word.size() + 1, text.size()));
    for (const auto& [name, value] : dbc::split_assignments(rest, source.at("set")))
        add_input_value(source, name, value, source.at("set"), change, subject);
    for (int i = 0; i < source.entry.fields_size(); ++i) {
        const schema::FieldValue& field = source.entry.fields(i);
        add_input_value(source, field.name(), field.value(), source.at(fmt::format("fields.{}", i)),
                        change, subject);
    }
    if (change.values.empty())
        throw InputError{source.at("set"), "give the inputs to set, as in \"plant INPUT=VALUE\""};
    if (source.has("bus"))
        throw InputError{source.at("bus"), "the plant is on no bus; remove this"};
    require_ramp_fits(source);
    if (change.ramp > Duration{0}) subject += " over " + format_duration(change.ramp);
    const Duration lasts = source.lasts(change.ramp);
    return {PlantAction{std::move(change), lasts}, subject};
}

}  // namespace liftbench::bench
