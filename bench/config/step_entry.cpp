#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <scenario.pb.h>

#include <liftbench/bench/config/fault_entry.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/monitors/monitor_names.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/host/text.hpp>
#include <liftbench/plant/people/pass_file.hpp>

namespace liftbench::bench {
namespace {

/// The path of a step that is in no file.
const char* const lone_step = "step";

/// A kind of step other than a fault, and the keys that may go with it.
struct StepKind {
    std::string name;
    std::vector<std::string> settings;
};

const std::vector<StepKind>& step_kinds() {
    static const std::vector<StepKind> kinds{{"expect", {"within", "for"}},
                                             {"expect_violation", {"within"}},
                                             {"wait", {}},
                                             {"press", {"for"}},
                                             {"obstruct", {"width", "for"}},
                                             {"load", {"for"}},
                                             {"send", {"fields", "every", "for"}},
                                             {"force", {"for"}},
                                             {"slip", {}},
                                             {"passenger", {}},
                                             {"end", {}}};
    return kinds;
}

std::string_view without_prefix(std::string_view name, std::string_view prefix) {
    return lower(name).starts_with(prefix) ? name.substr(prefix.size()) : name;
}

class StepReader {
public:
    StepReader(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec, const MessageSet& messages)
        : entry_{entry}, lines_{lines}, path_{path}, spec_{spec}, messages_{messages} {}

    Step read() {
        const auto kind = std::ranges::find_if(
            step_kinds(), [&](const StepKind& candidate) { return has(candidate.name); });
        if (kind == step_kinds().end()) return fault();
        refuse_others(*entry_.GetDescriptor(), *kind);
        refuse_others(*schema::Fault::descriptor(), *kind);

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
    int floors() const { return spec_.building.layout.floors; }
    Duration within() const { return from_seconds(entry_.within()); }
    Duration every() const { return has("every") ? from_seconds(entry_.fault().every()) : never; }
    Duration lasts(Duration usual) const {
        return entry_.has_for_() ? from_seconds(entry_.for_()) : usual;
    }

    void refuse_others(const google::protobuf::Descriptor& type, const StepKind& kind) const {
        for (int i = 0; i < type.field_count(); ++i) {
            const std::string& key = type.field(i)->name();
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
        for (const std::string key : {"within", "width", "fields"}) {
            if (has(key)) throw InputError{at(key), quote(key) + " does not go with a fault"};
        }
        return {resolved, resolved.where, resolved.text};
    }

    Step::Action action(const std::string& kind) {
        if (kind == "expect") {
            const Condition condition{entry_.expect(), messages_, floors(), at(kind)};
            subject_ = condition.text();
            return step::Expect{condition, within(), lasts(Duration{0})};
        }
        if (kind == "expect_violation") {
            subject_ = find_monitor(entry_.expect_violation(), at(kind));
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
        if (kind == "passenger") return passenger();
        if (kind == "press") return press();
        if (kind == "obstruct") return obstruct();
        if (kind == "send") return send();
        if (kind == "load") {
            subject_ = fmt::format("{:g} lb", entry_.load());
            return step::Load{entry_.load(), lasts(never)};
        }
        if (kind == "force") {
            subject_ = fmt::format("{:g} m/s", entry_.force());
            return step::Force{entry_.force(), lasts(never)};
        }
        subject_ = fmt::format("{:g} mm", entry_.slip() * 1000);
        return step::Slip{entry_.slip()};
    }

    step::Press press() {
        if (entry_.press().empty())
            throw InputError{at("press"), "name a button, such as HallCall_1_Front_Up"};
        std::vector<MessageInfo> buttons;
        for (const MessageInfo& wire : messages_.wires()) {
            if (wire.type->type == Type::car_call || wire.type->type == Type::hall_call)
                buttons.push_back(wire);
        }
        step::Press result;
        for (const std::string& name : entry_.press()) {
            if (name.find("_-") != std::string::npos || name.find("_0_") != std::string::npos) {
                throw InputError{at("press"),
                                 fmt::format("there is no button {}: the lowest floor is 1, also "
                                             "if it is a basement",
                                             quote(name))};
            }
            for (const MessageInfo* wire :
                 find_messages(buttons, without_prefix(name, "wire."), at("press"), "button")) {
                const Button button = indices_of(wire->id).button();
                if (std::ranges::count(result.buttons, button) == 0)
                    result.buttons.push_back(button);
            }
        }
        result.lasts = lasts(result.lasts);
        subject_ = fmt::format("{}", fmt::join(entry_.press(), ", "));
        return result;
    }

    step::Passenger passenger() {
        std::istringstream in{plain_spaces(entry_.passenger())};
        const std::vector<std::string> words{std::istream_iterator<std::string>{in}, {}};
        const char* const form = "give two landings, such as \"1 FRONT 5 FRONT\"";
        if (words.size() != 4) throw InputError{at("passenger"), form};
        subject_ = fmt::format("{}", fmt::join(words, " "));
        const plant::Trip trip =
            plant::read_pass_lines({{"0s " + subject_, at("passenger")}}, spec_.building, "UTF-8")
                .front();
        if (trip.starts_in_car) throw InputError{at("passenger"), form};
        return {trip.from, trip.to};
    }

    step::Obstruct obstruct() {
        step::Obstruct result{
            .hallway = entry_.obstruct() == schema::Step::front ? Hallway::front : Hallway::back,
            .lasts = lasts(never)};
        subject_ = lower(name_of(result.hallway));
        if (messages_.find(network_id(Type::door_closed, {.hallway = result.hallway})) == nullptr) {
            throw InputError{at("obstruct"), fmt::format("building {} has no {} door",
                                                         quote(spec_.building.name), subject_)};
        }
        if (entry_.has_width()) result.width = static_cast<int>(std::lround(entry_.width()));
        return result;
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
        const std::vector<const MessageInfo*> found = find_messages(
            messages_.network(), without_prefix(text.substr(0, name_end), "bus."), at("send"));
        if (found.size() > 1)
            throw InputError{at("send"), "a step sends one message, not a pattern"};
        const MessageInfo& message = *found.front();

        const std::string value =
            text.substr(std::min(text.find_first_not_of(" \t=", name_end), text.size()));
        if (value.empty() && entry_.fields().empty()) {
            throw InputError{
                at("send"),
                fmt::format("give a value after the name, such as \"{} {}\"", name_of(message.id),
                            format_value(initial_frame(message.id)))};
        }
        Frame frame = parse_value(message.id, value, floors(), at("send"));
        for (int i = 0; i < entry_.fields_size(); ++i) {
            const Location where = at(fmt::format("fields.{}", i));
            const Field& field = find_field(*message.type, entry_.fields(i).name(), where);
            field.write(frame.data, parse_field(field, entry_.fields(i).value(), floors(), where));
        }
        subject_ = fmt::format("{} {}", name_of(frame.id), format_value(frame));
        return frame;
    }

    const schema::Step& entry_;
    const FieldLines& lines_;
    const std::string& path_;
    const RunSpec& spec_;
    const MessageSet& messages_;
    std::string subject_;
};

}  // namespace

Step read_step(const schema::Step& entry, const FieldLines& lines, const std::string& path,
               const RunSpec& spec, const MessageSet& messages) {
    return StepReader{entry, lines, path, spec, messages}.read();
}

Step read_step(const KeyValues& keys, const Location& where, const RunSpec& spec,
               const MessageSet& messages) {
    const std::string path = lone_step;
    schema::Step entry;
    const FieldLines lines = load_keys(keys, where, path, entry);
    return read_step(entry, lines, path, spec, messages);
}

std::string find_monitor(std::string_view name, const Location& where) {
    std::string wanted = lower(trim(name));
    std::ranges::replace_if(wanted, [](char c) { return c == '_' || c == ' '; }, '-');
    std::vector<std::string> names{safety_monitors.begin(), safety_monitors.end()};
    names.insert(names.end(), service_monitors.begin(), service_monitors.end());
    if (std::ranges::count(names, wanted) > 0) return wanted;
    throw InputError{
        where, fmt::format("there is no monitor {}; {}", quote(name), suggest(wanted, names))};
}

}  // namespace liftbench::bench
