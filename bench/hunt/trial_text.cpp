#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include <liftbench/bench/hunt/trial_text.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;

std::string time_text(Duration time) {
    if (time > 0s && time < 1s) return fmt::format("{}ms", static_cast<double>(time / 1us) / 1e3);
    return fmt::format("{}s", to_seconds(time));
}

/// JSON's quoting is YAML's too.
std::string yaml_text(const std::string& text) {
    const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view{" _-./%"}.find(static_cast<char>(c)) != std::string_view::npos;
    });
    return plain ? text : json_string(text);
}

std::string targets_of(const Action& action, const EnvelopeEntry& allowance) {
    if (action.groups == 0) return allowance.parts[action.part].name;
    if (action.groups == all_groups(allowance) && allowance.groups_are_all) return "*";
    std::vector<std::string> names;
    for (std::size_t group = 0; group < allowance.groups.size(); ++group) {
        if ((action.groups >> group & 1U) != 0) names.push_back(allowance.groups[group]);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string action_line(const Action& action, const Envelope& envelope) {
    std::string line = "  - {time: " + time_text(action.time);
    for (const auto& [key, value] : keys_of(action, envelope))
        line += fmt::format(", {}: {}", key, yaml_text(value));
    if (action.aim == Moment::any) return line + "}\n";
    return fmt::format("{}}}  # {}{}\n", line, moment_names[index_of(action.aim)],
                       action.offset > 0s ? " + " + time_text(action.offset) : "");
}

/// The path is absolute, so that the scenario can be copied to any folder.
std::string file_line(const DataKind& kind, const std::optional<std::string>& given) {
    if (!given) return "";
    const bool shipped = std::ranges::count(shipped_names(kind), lower(*given)) > 0;
    return fmt::format("{}: {}\n", kind.noun,
                       yaml_text(shipped ? *given : std::filesystem::absolute(*given).string()));
}

std::string setting_lines(const Trial& trial, const HuntContext& context) {
    const plant::Building& building = context.spec.building;
    std::string text = file_line(building_files, context.options.building) +
                       file_line(bench_files, context.options.bench);
    if (context.spec.bitrate != building.bitrate || context.options.bitrate)
        text += fmt::format("bitrate: {}\n", context.spec.bitrate);
    if (trial.seed != RunSpec{}.seed) text += fmt::format("seed: {}\n", trial.seed);
    if (trial.start_mm != 0) {
        text +=
            fmt::format("start: {{floor: {}}}\n", building.layout.nearest(trial.start_mm).number());
    }
    std::vector<std::string> monitors;
    monitors.reserve(context.envelope.monitors.size());
    for (const auto& [name, strictness] : context.envelope.monitors)
        monitors.push_back(name + (strictness == Strictness::off ? ": off" : ": warn"));
    if (!monitors.empty()) text += fmt::format("monitors: {{{}}}\n", fmt::join(monitors, ", "));
    return text;
}

/// Only the condition that was broken.
std::string always_line(const RunFailure& breach, const Envelope& envelope) {
    for (const Condition& condition : envelope.always) {
        if (breach.detail.ends_with(fmt::format(": {} did not hold", printable(condition.text()))))
            return fmt::format("always: [{}]\n", json_string(condition.text()));
    }
    return "";
}

/// A load that has waited in vain for a door, until the service stalled. Firmware that does open
/// one must be rid of it, so its end is a step and not a time.
bool is_stranded_load(const Action& action, const RunFailure& breach, const Envelope& envelope) {
    const EnvelopeEntry& allowance = envelope.entries[action.allowance];
    return allowance.kind == Kind::load && breach.monitor == "all-delivered" &&
           action.length > allowance.longest && action.time + action.length >= breach.time;
}

std::string unloading_steps(const Action& load, const RunFailure& breach,
                            const Envelope& envelope) {
    return fmt::format(
        "steps:\n  - wait: {}\n  - {{expect: not plant.doors_closed, within: {}}}\n  - end: load "
        "{} lb\n",
        time_text(load.time + envelope.entries[load.allowance].longest),
        time_text(std::chrono::ceil<std::chrono::seconds>(breach.time)), load.amount);
}

std::string title_of(const RunFailure& breach) {
    constexpr std::size_t longest = 120;
    std::string text = breach.detail.substr(0, breach.detail.find('\n'));
    text = text.substr(0, text.find(", leaving "));
    if (breach.monitor == "always") text = text.substr(text.rfind(": ") + 2);
    if (text.size() > longest) text = text.substr(0, text.rfind(' ', longest)) + " ...";
    return printable(breach.monitor + ": " + text);
}

}  // namespace

KeyValues keys_of(const Action& action, const Envelope& envelope) {
    const EnvelopeEntry& allowance = envelope.entries[action.allowance];
    KeyValues keys{{allowance.key, targets_of(action, allowance)}};
    std::string& subject = keys[0].second;
    switch (allowance.kind) {
    case Kind::passenger:
    case Kind::rider:
        subject += " " + allowance.parts[static_cast<std::size_t>(action.amount)].name;
        break;
    case Kind::load: subject = fmt::format("{}lb", action.amount); break;
    case Kind::slip: subject = fmt::format("{}mm", action.amount); break;
    case Kind::obstruct: keys.emplace_back("width", fmt::format("{}%", action.amount)); break;
    case Kind::late:
    case Kind::delay: keys.emplace_back("by", time_text(action.amount * 1us)); break;
    case Kind::clock_drift: keys.emplace_back("by", fmt::format("{}%", action.amount / 1e4)); break;
    default:
        if (allowance.most > 0 && action.amount != 100)
            keys.emplace_back("percent", std::to_string(action.amount));
    }
    keys.insert(keys.end(), allowance.fixed.begin(), allowance.fixed.end());
    const bool usual = allowance.kind == Kind::press && action.length == 300ms;
    if (action.length > 0s && action.length != never && !usual)
        keys.emplace_back("for", time_text(action.length));
    return keys;
}

std::string scenario_text(const Trial& trial, const RunFailure& breach,
                          const HuntContext& context) {
    const Envelope& envelope = context.envelope;
    std::vector<std::string> riders;
    std::string actions;
    Time last{-1};
    std::string steps;
    for (Action action : trial.actions) {
        if (is_stranded_load(action, breach, envelope)) {
            steps = unloading_steps(action, breach, envelope);
            action.length = never;
        }
        if (action.allowance == Envelope::rider) {
            // Floor 0 is the car.
            riders.push_back("0s 0" + keys_of(action, envelope)[0].second.substr(1));
        } else {
            actions += action_line(action, envelope);
            last = action.time;
        }
    }
    if (trial.end > last && (trial.end > 0s || riders.empty()))
        actions += fmt::format("  - {{time: {}}}\n", time_text(trial.end));

    std::string text = fmt::format("name: {}\n", json_string(title_of(breach)));
    text += setting_lines(trial, context) + always_line(breach, envelope);
    if (!riders.empty()) text += fmt::format("passengers: [{}]\n", fmt::join(riders, ", "));
    return actions.empty() ? text : text + "actions:\n" + actions + steps;
}

}  // namespace liftbench::bench::hunt
