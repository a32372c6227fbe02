#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <scenario.pb.h>

#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/config/step_source.hpp>
#include <liftbench/bench/spec/violation.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// The path of a step that is in no file.
const char* const lone_step = "step";

using NetworkStep = std::pair<StepKind, StepMeaning (*)(const StepSource&)>;

const std::vector<NetworkStep>& network_steps() {
    static const std::vector<NetworkStep> steps{
        {{"send", {"fields", "every", "for", "bus"}}, read_send},
        {{"set", {"fields", "over", "for", "bus"}}, read_set},
        {{"play", {"only", "bus"}}, read_play},
        {{"expect_frame", {"within", "bus"}}, read_expect_frame},
        {{"expect_no_frame", {"for", "bus"}}, read_expect_no_frame},
        {{"uds", {"node", "reply", "within"}}, read_uds},
        {{"type", {"node"}}, read_type},
        {{"expect_output", {"node", "within"}}, read_expect_output}};
    return steps;
}

/// The kinds of step other than faults, in the order in which an entry is tried for them.
std::vector<StepKind> step_kinds(const PlantSyntax& plant) {
    std::vector<StepKind> kinds{
        {"expect", {"within", "for"}}, {"expect_violation", {"within"}}, {"wait", {}}};
    std::ranges::copy(plant.step_kinds(), std::back_inserter(kinds));
    for (const auto& [kind, read] : network_steps()) kinds.push_back(kind);
    kinds.push_back({"end", {}});
    return kinds;
}

class StepReader : private StepSource {
public:
    explicit StepReader(const StepSource& source) : StepSource{source} {}

    Step read() {
        const auto kind = std::ranges::find_if(
            kinds_, [&](const StepKind& candidate) { return has(candidate.name); });
        if (kind == kinds_.end()) return fault();
        refuse_others(*kind);

        Step result{.action = action(kind->name), .where = at(kind->name)};
        result.text = printable(kind->name + " " + subject_);
        if (entry.has_within()) result.text += " within " + format_duration(within());
        if (has("every")) result.text += " every " + format_duration(every());
        if (entry.has_for_()) result.text += " for " + format_duration(lasts(never));
        return result;
    }

private:
    bool in_file() const { return path != lone_step; }

    void refuse_others(const StepKind& kind) const {
        static const std::vector<std::string> keys = key_names(*schema::Step::descriptor());
        for (const std::string& key : keys) {
            if (!has(key) || key == kind.name || std::ranges::count(kind.settings, key) > 0)
                continue;
            throw InputError{
                at(key),
                fmt::format("{} does not go with {}, which takes {}; begin a new step{}",
                            quote(key), quote(kind.name),
                            kind.settings.empty()
                                ? "nothing more"
                                : fmt::format("only {}",
                                              fmt::join(kind.settings,
                                                        kind.settings.size() > 2 ? ", " : " and ")),
                            in_file() ? " with \"- \"" : "")};
        }
    }

    Step fault() const {
        std::vector<const google::protobuf::FieldDescriptor*> fields;
        schema::Step::GetReflection()->ListFields(entry, &fields);
        for (const auto* field : fields) {
            if (field->is_extension() && spec.bench.network)
                throw InputError{at(field->name()),
                                 fmt::format("{} needs the {}, and this bench has none",
                                             field->name(), spec.plant->type().name())};
        }
        if (!entry.has_fault()) {
            throw InputError{
                lines.of(path),
                fmt::format(
                    "this step does nothing; give it expect, wait, a stimulus or a fault{}",
                    in_file() ? ", or join it to the step above by removing its \"- \"" : "")};
        }
        schema::Fault given = entry.fault();
        if (entry.has_for_()) given.set_for_(entry.for_());
        const Fault resolved = read_fault(given, lines, path, spec);
        static const std::vector<std::string> of_faults = key_names(*schema::Fault::descriptor());
        for (const StepKind& kind : kinds_) {
            for (const std::string& key : kind.settings) {
                if (has(key) && std::ranges::count(of_faults, key) == 0)
                    throw InputError{at(key), quote(key) + " does not go with a fault"};
            }
        }
        return {resolved, resolved.where, resolved.text};
    }

    Step::Action action(const std::string& kind) {
        if (kind == "expect") {
            const Condition condition{entry.expect(), spec.signal_scope(), at(kind)};
            subject_ = condition.text();
            return step::Expect{condition, within(), lasts(Duration{0})};
        }
        if (kind == "expect_violation") {
            subject_ = find_monitor(*spec.plant, entry.expect_violation(), at(kind)).name;
            return step::ExpectViolation{subject_, within()};
        }
        if (kind == "wait") {
            subject_ = format_duration(from_seconds(entry.wait()));
            return step::Wait{from_seconds(entry.wait())};
        }
        if (lasts(never) == Duration{0} && kind != "expect_no_frame")
            throw InputError{at("for"), "a stimulus that lasts no time does nothing"};
        if (kind == "end") {
            subject_ = trim(entry.end());
            return step::EndNamed{lower(printable(subject_))};
        }
        for (const auto& [known, read_it] : network_steps()) {
            if (known.name != kind) continue;
            auto [meaning, subject] = read_it(*this);
            subject_ = std::move(subject);
            return std::move(meaning);
        }
        auto [of_plant, subject] =
            spec.plant->syntax().read_step(kind, entry, at(kind), *spec.messages);
        of_plant.lasts = lasts(of_plant.lasts);
        subject_ = std::move(subject);
        return std::move(of_plant);
    }

    std::vector<StepKind> kinds_ = step_kinds(spec.plant->syntax());
    std::string subject_;
};

}  // namespace

Step read_step(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec, const std::filesystem::path& folder) {
    return StepReader{{entry, lines, path, spec, folder}}.read();
}

Step read_step(const KeyValues& keys, const Location& where, const RunSpec& spec) {
    const std::string path = lone_step;
    schema::Step entry;
    const FieldLines lines = load_keys(keys, where, path, entry);
    return read_step(entry, lines, path, spec);
}

Monitor find_monitor(const PlantModel& plant, std::string_view name, const Location& where) {
    std::string wanted = lower(trim(name));
    std::ranges::replace_if(wanted, [](char c) { return c == '_' || c == ' '; }, '-');
    std::vector<Monitor> monitors{plant.monitors().begin(), plant.monitors().end()};
    monitors.push_back({rule_monitor});
    std::vector<std::string> names;
    for (const Monitor& monitor : monitors) {
        if (monitor.name == wanted) return monitor;
        names.emplace_back(monitor.name);
    }
    throw InputError{
        where, fmt::format("there is no monitor {}; {}", quote(name), suggest(wanted, names))};
}

}  // namespace liftbench::bench
