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

using Kind = Allowance::Kind;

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

std::string targets_of(const Deed& deed, const Allowance& allowance) {
    if (deed.groups == 0) return allowance.parts[deed.part].name;
    if (deed.groups == all_groups(allowance) && allowance.groups_are_all) return "*";
    std::vector<std::string> names;
    for (std::size_t group = 0; group < allowance.groups.size(); ++group) {
        if ((deed.groups >> group & 1U) != 0) names.push_back(allowance.groups[group]);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string action_line(const Deed& deed, const Envelope& envelope) {
    std::string line = "  - {time: " + time_text(deed.time);
    for (const auto& [key, value] : keys_of(deed, envelope))
        line += fmt::format(", {}: {}", key, yaml_text(value));
    if (deed.aim == Moment::any) return line + "}\n";
    return fmt::format("{}}}  # {}{}\n", line, moment_names[index_of(deed.aim)],
                       deed.offset > 0s ? " + " + time_text(deed.offset) : "");
}

/// The path is absolute, so that the scenario can be copied to any folder.
std::string file_line(const DataKind& kind, const std::optional<std::string>& given) {
    if (!given) return "";
    const bool shipped = std::ranges::count(shipped_names(kind), lower(*given)) > 0;
    return fmt::format("{}: {}\n", kind.noun,
                       yaml_text(shipped ? *given : std::filesystem::absolute(*given).string()));
}

std::string setting_lines(const Trial& trial, const Ground& ground) {
    const plant::Building& building = ground.spec.building;
    std::string text = file_line(building_files, ground.options.building) +
                       file_line(bench_files, ground.options.bench);
    if (ground.spec.bitrate != building.bitrate || ground.options.bitrate)
        text += fmt::format("bitrate: {}\n", ground.spec.bitrate);
    if (trial.seed != RunSpec{}.seed) text += fmt::format("seed: {}\n", trial.seed);
    if (trial.start_mm != 0) {
        text +=
            fmt::format("start: {{floor: {}}}\n", building.layout.nearest(trial.start_mm).number());
    }
    std::vector<std::string> monitors;
    monitors.reserve(ground.envelope.monitors.size());
    for (const auto& [name, strictness] : ground.envelope.monitors)
        monitors.push_back(name + (strictness == Strictness::off ? ": off" : ": warn"));
    if (!monitors.empty()) text += fmt::format("monitors: {{{}}}\n", fmt::join(monitors, ", "));
    return text;
}

/// Only the condition that was broken.
std::string always_line(const Breach& breach, const Envelope& envelope) {
    for (const Condition& condition : envelope.always) {
        if (breach.detail.ends_with(fmt::format(": {} did not hold", printable(condition.text()))))
            return fmt::format("always: [{}]\n", json_string(condition.text()));
    }
    return "";
}

/// A load that has waited in vain for a door, until the service stalled. Firmware that does open
/// one must be rid of it, so its end is a step and not a time.
bool is_stranded_load(const Deed& deed, const Breach& breach, const Envelope& envelope) {
    const Allowance& allowance = envelope.allowances[deed.allowance];
    return allowance.kind == Kind::load && breach.monitor == "all-delivered" &&
           deed.length > allowance.longest && deed.time + deed.length >= breach.time;
}

std::string unloading_steps(const Deed& load, const Breach& breach, const Envelope& envelope) {
    return fmt::format(
        "steps:\n  - wait: {}\n  - {{expect: not plant.doors_closed, within: {}}}\n  - end: load "
        "{} lb\n",
        time_text(load.time + envelope.allowances[load.allowance].longest),
        time_text(std::chrono::ceil<std::chrono::seconds>(breach.time)), load.amount);
}

std::string title_of(const Breach& breach) {
    constexpr std::size_t longest = 120;
    std::string text = breach.detail.substr(0, breach.detail.find('\n'));
    text = text.substr(0, text.find(", leaving "));
    if (breach.monitor == "always") text = text.substr(text.rfind(": ") + 2);
    if (text.size() > longest) text = text.substr(0, text.rfind(' ', longest)) + " ...";
    return printable(breach.monitor + ": " + text);
}

}  // namespace

KeyValues keys_of(const Deed& deed, const Envelope& envelope) {
    const Allowance& allowance = envelope.allowances[deed.allowance];
    KeyValues keys{{allowance.key, targets_of(deed, allowance)}};
    std::string& subject = keys[0].second;
    switch (allowance.kind) {
    case Kind::passenger:
    case Kind::rider:
        subject += " " + allowance.parts[static_cast<std::size_t>(deed.amount)].name;
        break;
    case Kind::load: subject = fmt::format("{}lb", deed.amount); break;
    case Kind::slip: subject = fmt::format("{}mm", deed.amount); break;
    case Kind::obstruct: keys.emplace_back("width", fmt::format("{}%", deed.amount)); break;
    case Kind::late:
    case Kind::delay: keys.emplace_back("by", time_text(deed.amount * 1us)); break;
    case Kind::clock_drift: keys.emplace_back("by", fmt::format("{}%", deed.amount / 1e4)); break;
    default:
        if (allowance.most > 0 && deed.amount != 100)
            keys.emplace_back("percent", std::to_string(deed.amount));
    }
    keys.insert(keys.end(), allowance.fixed.begin(), allowance.fixed.end());
    const bool usual = allowance.kind == Kind::press && deed.length == 300ms;
    if (deed.length > 0s && deed.length != never && !usual)
        keys.emplace_back("for", time_text(deed.length));
    return keys;
}

std::string scenario_text(const Trial& trial, const Breach& breach, const Ground& ground) {
    const Envelope& envelope = ground.envelope;
    std::vector<std::string> riders;
    std::string actions;
    Time last{-1};
    std::string steps;
    for (Deed deed : trial.deeds) {
        if (is_stranded_load(deed, breach, envelope)) {
            steps = unloading_steps(deed, breach, envelope);
            deed.length = never;
        }
        if (deed.allowance == Envelope::rider) {
            // Floor 0 is the car.
            riders.push_back("0s 0" + keys_of(deed, envelope)[0].second.substr(1));
        } else {
            actions += action_line(deed, envelope);
            last = deed.time;
        }
    }
    if (trial.end > last && (trial.end > 0s || riders.empty()))
        actions += fmt::format("  - {{time: {}}}\n", time_text(trial.end));

    std::string text = fmt::format("name: {}\n", json_string(title_of(breach)));
    text += setting_lines(trial, ground) + always_line(breach, envelope);
    if (!riders.empty()) text += fmt::format("passengers: [{}]\n", fmt::join(riders, ", "));
    return actions.empty() ? text : text + "actions:\n" + actions + steps;
}

}  // namespace liftbench::bench::hunt
