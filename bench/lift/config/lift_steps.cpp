// Reads the lift's steps and faults.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lift_keys.pb.h>

#include <liftbench/bench/lift/config/lift_syntax.hpp>
#include <liftbench/bench/lift/steps.hpp>
#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>
#include <liftbench/plant/people/pass_file.hpp>

namespace liftbench::bench {

namespace {

using StepKeys = schema::LiftStep;

PlantSyntax::StepEntry read_press(const schema::Step& entry, const MessageSet& messages,
                                  const Location& where) {
    const auto& names = entry.GetRepeatedExtension(StepKeys::press);
    if (names.empty()) throw InputError{where, "name a button, such as HallCall_1_Front_Up"};
    std::vector<MessageInfo> buttons;
    std::ranges::copy_if(messages.wires(), std::back_inserter(buttons),
                         [](const MessageInfo& wire) { return wire.traits.button; });

    step::Press press;
    for (const std::string& name : names) {
        if (name.find("_-") != std::string::npos || name.find("_0_") != std::string::npos) {
            throw InputError{
                where, fmt::format(
                           "there is no button {}: the lowest floor is 1, also if it is a basement",
                           quote(name))};
        }
        const std::string pattern = name.substr(lower(name).starts_with("wire.") ? 5 : 0);
        for (const MessageInfo* wire : find_messages(messages, buttons, pattern, where, "button")) {
            const Button button = indices_of(wire->id).button();
            if (std::ranges::count(press.buttons, button) == 0) press.buttons.push_back(button);
        }
    }
    return {{press, step::Press::usual_length}, fmt::format("{}", fmt::join(names, ", "))};
}

PlantSyntax::StepEntry read_passenger(const schema::Step& entry, const plant::Building& building,
                                      const Location& where) {
    std::istringstream in{plain_spaces(entry.GetExtension(StepKeys::passenger))};
    const std::vector<std::string> words{std::istream_iterator<std::string>{in}, {}};
    const char* const form = "give two landings, such as \"1 FRONT 5 FRONT\"";
    if (words.size() != 4) throw InputError{where, form};
    const std::string subject = fmt::format("{}", fmt::join(words, " "));
    const plant::Trip trip =
        plant::read_pass_lines({{"0s " + subject, where}}, building, "UTF-8").front();
    if (trip.starts_in_car) throw InputError{where, form};
    return {{.what = step::Passenger{trip.from, trip.to}, .gives_work = true}, subject};
}

PlantSyntax::StepEntry read_obstruct(const schema::Step& entry, const plant::Building& building,
                                     const Location& where) {
    step::Obstruct obstruct{
        entry.GetExtension(StepKeys::obstruct) == StepKeys::front ? Hallway::front : Hallway::back};
    const std::string subject = lower(name_of(obstruct.hallway));
    if (!building.layout.has(obstruct.hallway))
        throw InputError{where,
                         fmt::format("building {} has no {} door", quote(building.name), subject)};
    if (entry.HasExtension(StepKeys::width))
        obstruct.width = static_cast<int>(std::lround(entry.GetExtension(StepKeys::width)));
    return {{obstruct, never}, subject};
}

}  // namespace

std::span<const StepKind> LiftSyntax::step_kinds() const {
    static const std::vector<StepKind> kinds{{"press", {"for"}}, {"obstruct", {"width", "for"}},
                                             {"load", {"for"}},  {"force", {"for"}},
                                             {"slip", {}},       {"passenger", {}}};
    return kinds;
}

PlantSyntax::StepEntry LiftSyntax::read_step(const std::string& kind, const schema::Step& entry,
                                             const Location& where,
                                             const MessageSet& messages) const {
    if (kind == "press") return read_press(entry, messages, where);
    if (kind == "passenger") return read_passenger(entry, building_, where);
    if (kind == "obstruct") return read_obstruct(entry, building_, where);
    if (kind == "load") {
        const double pounds = entry.GetExtension(StepKeys::load);
        return {{step::Load{pounds}, never}, fmt::format("{:g} lb", pounds)};
    }
    if (kind == "force") {
        const double velocity = entry.GetExtension(StepKeys::force);
        return {{step::Force{velocity}, never}, fmt::format("{:g} m/s", velocity)};
    }
    const double metres = entry.GetExtension(StepKeys::slip);
    return {{step::Slip{metres}}, fmt::format("{:g} mm", metres * 1000)};
}

FailingPart LiftSyntax::find_failing_part(const std::string& name, const Location& where) const {
    const std::string part = lower(trim(name));
    if (part == "brake")
        return {.number = index_of(LiftPart::brake), .harmed = {network_id(Type::level, 0)}};
    if (part != "fan")
        throw InputError{
            where, fmt::format("{} cannot fail; {}", quote(name), suggest(part, {"brake", "fan"}))};
    if (!building_.motor.heat)
        throw InputError{
            where,
            fmt::format(
                "building {} has no motor heat, and so no fan; use one that has, such as office",
                quote(building_.name))};
    return {.number = index_of(LiftPart::fan), .is_failure = false};
}

}  // namespace liftbench::bench
