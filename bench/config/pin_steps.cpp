// The step `set` for a node's pins.

#include <fmt/format.h>

#include <liftbench/bench/config/connect_entries.hpp>
#include <liftbench/bench/config/step_source.hpp>
#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

bool sets_pins(const StepSource& source) {
    return lower(trim(plain_spaces(source.entry.set()))).starts_with("pin.");
}

StepMeaning read_pin_set(const StepSource& source) {
    for (const std::string key : {"over", "bus"}) {
        if (source.has(key))
            throw InputError{source.at(key), fmt::format("a pin takes no \"{}\"; remove it", key)};
    }
    const std::string text{trim(plain_spaces(source.entry.set()))};
    // `pin.door PA4=1` and `pin.door.PA4=1` say the same.
    const std::size_t end_of_node = std::min(text.find_first_of(" \t.", 4), text.size());
    const std::string node = text.substr(0, end_of_node);
    step::SetPins set{.lasts = source.lasts(never)};
    std::string subject = node;
    const auto add = [&](const std::string& name, const std::string& value, const Location& where) {
        if (name.empty())
            throw InputError{where, "write each pin with \"=\", as in \"pin.NODE PA4=1\""};
        const Signal signal =
            find_driven_signals(node + "." + name, source.spec.signal_scope(), where)[0];
        require_undriven(source, signal);
        const double number = parse_pin_value(aspect_of(*signal.field), value, where);
        const double most = highest_value(aspect_of(*signal.field));
        if (number > most)
            throw InputError{where, fmt::format("{} is out of range for {}; give 0 to {}",
                                                quote(value), signal.name(), signal.format(most))};
        for (const auto& [earlier, its_value] : set.values) {
            if (drive_the_same(earlier, signal))
                throw InputError{where, signal.name() + " is driven twice here; remove one"};
        }
        set.values.emplace_back(signal, number);
        subject += fmt::format(" {}={}", name, signal.format(number));
    };
    const std::string rest = text.substr(std::min(end_of_node + 1, text.size()));
    for (const auto& [name, value] : dbc::split_assignments(rest, source.at("set")))
        add(name, value, source.at("set"));
    for (int i = 0; i < source.entry.fields_size(); ++i)
        add(source.entry.fields(i).name(), source.entry.fields(i).value(),
            source.at(fmt::format("fields.{}", i)));
    if (set.values.empty())
        throw InputError{source.at("set"), "give the pins to set, as in \"pin.NODE PA4=1\""};
    return {set, subject};
}

}  // namespace liftbench::bench
