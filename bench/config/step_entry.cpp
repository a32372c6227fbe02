#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <scenario.pb.h>

#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/spec/violation.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/decode.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// The path of a step that is in no file.
const char* const lone_step = "step";

/// The kinds of step other than faults, in the order in which an entry is tried for them.
std::vector<StepKind> step_kinds(const PlantSyntax& plant) {
    std::vector<StepKind> kinds{
        {"expect", {"within", "for"}}, {"expect_violation", {"within"}}, {"wait", {}}};
    std::ranges::copy(plant.step_kinds(), std::back_inserter(kinds));
    kinds.insert(kinds.end(), {{"send", {"fields", "every", "for"}}, {"end", {}}});
    return kinds;
}

class StepReader {
public:
    StepReader(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec)
        : entry_{entry}, lines_{lines}, path_{path}, spec_{spec}, messages_{*spec.messages} {}

    Step read() {
        const auto kind = std::ranges::find_if(
            kinds_, [&](const StepKind& candidate) { return has(candidate.name); });
        if (kind == kinds_.end()) return fault();
        refuse_others(*kind);

        Step result{.action = action(kind->name), .where = at(kind->name)};
        result.text = printable(kind->name + " " + subject_);
        if (entry_.has_within()) result.text += " within " + format_duration(within());
        if (has("every")) result.text += " every " + format_duration(every());
        if (entry_.has_for_()) result.text += " for " + format_duration(lasts(never));
        return result;
    }

private:
    bool has(const std::string& key) const { return lines_.has(path_ + "." + key); }
    Location at(const std::string& key) const { return lines_.of(path_ + "." + key); }
    bool in_file() const { return path_ != lone_step; }

    Duration within() const { return from_seconds(entry_.within()); }
    Duration every() const { return has("every") ? from_seconds(entry_.fault().every()) : never; }
    Duration lasts(Duration usual) const {
        return entry_.has_for_() ? from_seconds(entry_.for_()) : usual;
    }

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
                                : fmt::format("only {}", fmt::join(kind.settings, " and ")),
                            in_file() ? " with \"- \"" : "")};
        }
    }

    Step fault() const {
        if (!entry_.has_fault()) {
            throw InputError{
                lines_.of(path_),
                fmt::format(
                    "this step does nothing; give it expect, wait, a stimulus or a fault{}",
                    in_file() ? ", or join it to the step above by removing its \"- \"" : "")};
        }
        schema::Fault given = entry_.fault();
        if (entry_.has_for_()) given.set_for_(entry_.for_());
        const Fault resolved = read_fault(given, lines_, path_, spec_);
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
            const Condition condition{entry_.expect(), spec_.signal_scope(), at(kind)};
            subject_ = condition.text();
            return step::Expect{condition, within(), lasts(Duration{0})};
        }
        if (kind == "expect_violation") {
            subject_ = find_monitor(*spec_.plant, entry_.expect_violation(), at(kind)).name;
            return step::ExpectViolation{subject_, within()};
        }
        if (kind == "wait") {
            subject_ = format_duration(from_seconds(entry_.wait()));
            return step::Wait{from_seconds(entry_.wait())};
        }
        if (lasts(never) == Duration{0})
            throw InputError{at("for"), "a stimulus that lasts no time does nothing"};
        if (kind == "end") {
            subject_ = trim(entry_.end());
            return step::EndNamed{lower(printable(subject_))};
        }
        if (kind == "send") return send();
        auto [of_plant, subject] =
            spec_.plant->syntax().read_step(kind, entry_, at(kind), messages_);
        of_plant.lasts = lasts(of_plant.lasts);
        subject_ = std::move(subject);
        return std::move(of_plant);
    }

    step::Send send() {
        if (has("for") && !has("every"))
            throw InputError{at("for"), "say how often to send it, such as \"every: 50ms\""};
        if (every() < 1ms)
            throw InputError{at("every"), "a step sends at most every 1 ms; babble goes faster"};
        return {frame_to_send(), every(), lasts(never)};
    }

    Frame frame_to_send() {
        const std::string text{trim(plain_spaces(entry_.send()))};
        if (text.find('#') != std::string::npos) {
            if (has("fields")) throw InputError{at("fields"), "a raw frame has no fields"};
            subject_ = text;
            return parse_frame(text, at("send"));
        }
        const std::size_t name_end = std::min(text.find_first_of(" \t="), text.size());
        const std::size_t start = lower(text).starts_with("bus.") ? 4 : 0;
        const std::vector<const MessageInfo*> found = find_messages(
            messages_, messages_.network(), text.substr(start, name_end - start), at("send"));
        if (found.size() > 1)
            throw InputError{at("send"), "a step sends one message, not a pattern"};
        const MessageInfo& message = *found.front();

        const std::string value =
            text.substr(std::min(text.find_first_not_of(" \t=", name_end), text.size()));
        if (value.empty() && entry_.fields().empty()) {
            throw InputError{at("send"),
                             fmt::format("give a value after the name, such as \"{} {}\"",
                                         message.name, format_value(&message, message.initial))};
        }
        Frame frame = parse_value(message, value, at("send"));
        for (int i = 0; i < entry_.fields_size(); ++i) {
            const Location where = at(fmt::format("fields.{}", i));
            const dbc::Signal& field = find_field(message, entry_.fields(i).name(), where);
            dbc::set_raw_value(field, frame.data,
                               parse_field(field, entry_.fields(i).value(), where));
        }
        subject_ = fmt::format("{} {}", message.name, format_value(&message, frame));
        return frame;
    }

    const schema::Step& entry_;
    const FieldLines& lines_;
    const std::string& path_;
    const RunSpec& spec_;
    const MessageSet& messages_;
    std::vector<StepKind> kinds_ = step_kinds(spec_.plant->syntax());
    std::string subject_;
};

}  // namespace

Step read_step(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec) {
    return StepReader{entry, lines, path, spec}.read();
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
    std::vector<std::string> names;
    for (const Monitor& monitor : plant.monitors()) {
        if (monitor.name == wanted) return monitor;
        names.emplace_back(monitor.name);
    }
    throw InputError{
        where, fmt::format("there is no monitor {}; {}", quote(name), suggest(wanted, names))};
}

}  // namespace liftbench::bench
