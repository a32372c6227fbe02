#include <algorithm>
#include <array>
#include <cmath>

#include <envelope.pb.h>
#include <fmt/format.h>

#include <liftbench/bench/config/bench_file.hpp>
#include <liftbench/bench/config/fault_targets.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/hunt/envelope_entry.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;

constexpr std::size_t most_groups = 64;
constexpr double most_pounds = 100'000;

/// In the order of Fault::Kind.
constexpr std::array fault_kinds{Kind::drop,  Kind::delay,      Kind::stick,  Kind::power_off,
                                 Kind::reset, Kind::bus_errors, Kind::babble, Kind::clock_drift,
                                 Kind::fail,  Kind::fail,       Kind::late};

std::int32_t whole(double number) { return static_cast<std::int32_t>(std::lround(number)); }

/// As a scenario names it, which has no prefix for a wire.
std::string part_name(FrameId id) {
    const std::string name = name_of(id);
    if (find_type(id) == nullptr)
        return fmt::format("{:0{}X}#", id.number(), id == FrameId::standard(id.number()) ? 3 : 8);
    return is_wire(id) ? name.substr(name.find('_') + 1) : name;
}

class EntryReader {
public:
    EntryReader(const schema::Envelope::Entry& entry, const FieldLines& lines,
                const std::string& path, const RunSpec& spec, const MessageSet& messages)
        : entry_{entry}, lines_{lines}, path_{path}, spec_{spec}, messages_{messages} {}

    EnvelopeEntry read() {
        for (const std::string key : {"from", "availability", "mttr"}) {
            if (has(key)) reject(key, fmt::format("a hunt chooses its own times; remove {}", key));
        }
        schema::Step given = entry_.step();
        if (entry_.has_load()) given.set_load(pounds());
        if (entry_.has_obstruct()) {
            read_doors();
            given.set_obstruct(static_cast<schema::Step::Door>(result_.parts[0].landing.hallway));
        }
        const Step step = read_step(given, lines_, path_, spec_, messages_);
        result_.key = step.text.substr(0, step.text.find(' '));
        result_.name = result_.key;
        result_.longest = step.lasts();
        std::visit([this](const auto& action) { take(action); }, step.action);
        if (result_.parts.empty() && !result_.is_fault()) result_.parts.emplace_back();
        if (result_.longest == never && (result_.is_failure || !result_.is_fault())) {
            reject(result_.key,
                   fmt::format("no lift gets over {} that never ends; give the longest time, such "
                               "as \"for: 5s\"",
                               quote(result_.name)));
        }
        if (result_.longest > Duration{0} && result_.longest < 1ms)
            reject("for", "a hunt's times are whole milliseconds; give 1ms or more");
        return result_;
    }

private:
    bool has(const std::string& key) const { return lines_.has(path_ + "." + key); }
    Location at(const std::string& key) const { return lines_.of(path_ + "." + key); }

    [[noreturn]] void reject(const std::string& key, const std::string& cause) const {
        throw InputError{at(key), cause};
    }

    void limit(const std::string& key, double most, std::string_view unit, int least = 1) {
        result_.most = whole(most);
        if (result_.most < least)
            reject(key, fmt::format("this allows nothing; give at least {}{}", least, unit));
    }

    double pounds() const {
        const bool share = trim(entry_.load()).ends_with('%');
        const double number = parse_quantity(entry_.load(), share ? "%" : "lb", at("load"));
        const double pounds = share ? number / 100 * spec_.building.car.capacity : number;
        if (pounds < 0 || pounds > most_pounds)
            reject("load", fmt::format("a load must be from 0lb to {}lb", most_pounds));
        return pounds;
    }

    void read_doors() {
        const std::string pattern{trim(entry_.obstruct())};
        std::vector<std::string> names;
        for (const Hallway hallway : front_and_back) {
            if (!spec_.building.layout.has(hallway)) continue;
            names.push_back(lower(name_of(hallway)));
            if (matches(pattern, names.back()))
                result_.parts.push_back({names.back(), {.hallway = hallway}});
        }
        if (!result_.parts.empty()) return;
        reject("obstruct",
               fmt::format("building {} has no door {}; give {} or \"*\"",
                           quote(spec_.building.name), quote(pattern), fmt::join(names, ", ")));
    }

    void take(const auto& /*other*/) const {
        reject(result_.key, fmt::format("a hunt cannot draw {}; give press, obstruct, load, slip "
                                        "or a fault",
                                        quote(result_.key)));
    }

    void take(const step::Press& press) {
        result_.kind = Kind::press;
        for (const Button button : press.buttons)
            result_.parts.push_back({name_of(msg::call(button).id), button.landing});
    }

    void take(const step::Obstruct& obstruct) {
        result_.kind = Kind::obstruct;
        result_.most = obstruct.width;
    }

    void take(const step::Load& load) {
        result_.kind = Kind::load;
        limit("load", load.pounds, "lb");
    }

    void take(const step::Slip& slip) {
        result_.kind = Kind::slip;
        limit("slip", std::abs(slip.metres) * 1000, "mm");
    }

    void take(const Fault& fault) {
        const schema::Fault& given = entry_.step().fault();
        result_.kind = fault_kinds.at(index_of(fault.kind));
        result_.name = fault.text + (fault.burst ? " in bursts" : "");
        result_.is_failure = fault.is_failure();
        if (fault.burst) result_.fixed.emplace_back("burst", "true");
        if (given.has_at()) result_.fixed.emplace_back("at", trim(given.at()));
        if (given.has_at()) result_.name += " at " + printable(trim(given.at()));
        if (given.has_id()) result_.name += " of " + printable(trim(given.id()));
        if (given.has_id()) result_.fixed.emplace_back("id", trim(given.id()));
        if (given.has_every())
            result_.fixed.emplace_back("every", fmt::format("{}s", given.every()));

        switch (result_.kind) {
        case Kind::late:
        case Kind::delay: limit("by", to_seconds(fault.delay) * 1e6, "us"); break;
        case Kind::clock_drift: limit("by", std::abs(fault.drift_ppm), "ppm"); break;
        case Kind::fail: result_.parts.push_back({lower(trim(given.fail()))}); break;
        case Kind::drop:
        case Kind::bus_errors:
        case Kind::babble:
            if (!given.has_every()) limit("percent", fault.percent, "%");
            break;
        default: break;
        }
        for (const std::size_t node : fault.nodes) {
            if (result_.kind != Kind::late ||
                spec_.bench.nodes[node].placement == Placement::builtin)
                result_.parts.push_back({node_name(node)});
        }
        for (const FrameId id : fault.ids) {
            result_.parts.push_back(
                {part_name(id), find_type(id) == nullptr ? Landing{} : indices_of(id).landing()});
        }
        const bool few_parts = result_.kind == Kind::stick && fault.ids.size() <= 4;
        if (result_.kind == Kind::drop || result_.kind == Kind::delay || few_parts)
            group_messages(fault);
        if (result_.kind == Kind::reset || result_.kind == Kind::power_off) group_nodes();
    }

    /// A name that also means something on the bench of the reference firmware.
    std::string node_name(std::size_t index) const {
        const NodeSpec& node = spec_.bench.nodes[index];
        if (node.controllers.empty()) return node.name;
        const std::string usual{default_node_of(node.controllers.front())};
        return find_nodes(spec_.bench, usual, {}) == std::vector{index}
                   ? usual
                   : name_of(node.controllers.front());
    }

    /// By type, where the entry has all of a type.
    void group_messages(const Fault& fault) {
        for (std::size_t i = 0; i < fault.ids.size(); ++i) {
            const MessageType* type = find_type(fault.ids[i]);
            const bool whole_type =
                type != nullptr &&
                std::ranges::count(fault.ids, type, find_type) ==
                    std::ranges::count(
                        is_wire(fault.ids[i]) ? messages_.wires() : messages_.network(), type,
                        &MessageInfo::type);
            join_group(result_.parts[i],
                       whole_type ? std::string{type->name} : result_.parts[i].name);
        }
        result_.groups_are_all = fault.every_id;
        if (result_.groups.size() > most_groups) result_.groups.clear();
    }

    void group_nodes() {
        if (result_.parts.size() > most_groups) return;
        for (EnvelopeEntry::Part& part : result_.parts) join_group(part, part.name);
        result_.groups_are_all = result_.parts.size() == spec_.bench.nodes.size();
    }

    void join_group(EnvelopeEntry::Part& part, const std::string& group) {
        std::vector<std::string>& groups = result_.groups;
        part.group = static_cast<std::size_t>(std::ranges::find(groups, group) - groups.begin());
        if (part.group == groups.size()) groups.push_back(group);
    }

    const schema::Envelope::Entry& entry_;
    const FieldLines& lines_;
    const std::string& path_;
    const RunSpec& spec_;
    const MessageSet& messages_;
    EnvelopeEntry result_;
};

}  // namespace

EnvelopeEntry read_allowance(const schema::Envelope_Entry& entry, const FieldLines& lines,
                             const std::string& path, const RunSpec& spec,
                             const MessageSet& messages) {
    return EntryReader{entry, lines, path, spec, messages}.read();
}

}  // namespace liftbench::bench::hunt
