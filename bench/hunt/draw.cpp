#include <algorithm>
#include <array>
#include <vector>

#include <liftbench/bench/hunt/draw.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;
using enum Moment;

/// Of a fault that could last the whole run, when it is aimed.
constexpr Duration longest_spell = 30s;

// A moment that is listed twice is drawn twice as often.
constexpr std::array aims_of_calls{
    any,          idle,         departure,    departure,    accelerating, commit_point,
    commit_point, commit_point, slowing,      approach,     levelling,    arrival,
    door_opening, door_open,    door_closing, door_closing, nearly_shut,  nearly_shut,
    door_shut,    door_shut,    overload,     failure,      recovery};
constexpr std::array aims_at_doors{door_opening, door_open, door_closing, door_closing, nearly_shut,
                                   nearly_shut,  reversal,  boarding,     failure,      recovery};
constexpr std::array aims_of_faults{any,
                                    any,
                                    idle,
                                    call,
                                    departure,
                                    departure,
                                    accelerating,
                                    accelerating,
                                    full_speed,
                                    commit_point,
                                    slowing,
                                    slowing,
                                    approach,
                                    levelling,
                                    arrival,
                                    door_opening,
                                    door_opening,
                                    door_open,
                                    door_closing,
                                    door_closing,
                                    nearly_shut,
                                    door_shut,
                                    door_shut,
                                    before_reversal,
                                    before_reversal,
                                    reversal,
                                    nudging,
                                    both_doors,
                                    boarding,
                                    overload,
                                    off_level,
                                    recovery};

constexpr std::array themes{arrival,         door_opening, door_closing, door_closing,
                            before_reversal, nearly_shut,  nearly_shut,  door_shut,
                            door_shut,       departure,    commit_point, approach};

/// The messages that have news at a moment, or soon after it.
std::vector<std::string_view> news_at(Moment moment) {
    switch (moment) {
    case before_reversal: return {"DoorReversal"};
    case door_closing:
    case nearly_shut:
    case boarding: return {"DoorReversal", "DoorClosed", "CarWeight", "CarWeightAlarm"};
    case arrival:
    case door_shut:
    case departure: return {"DoorClosed", "DoorMotor", "DesiredFloor", "DriveSpeed"};
    case commit_point:
    case slowing: return {"CarLevelPosition", "DesiredFloor", "DriveSpeed"};
    case approach:
    case levelling:
    case off_level: return {"CarLevelPosition", "AtFloor", "Level", "DriveSpeed"};
    default: return {};
    }
}

/// False if the allowance has none of them.
bool draw_news(Action& action, const EnvelopeEntry& allowance, Dice& dice) {
    std::vector<std::size_t> groups;
    for (const std::string_view name : news_at(action.aim)) {
        const auto group = std::ranges::find(allowance.groups, name);
        if (group != allowance.groups.end())
            groups.push_back(static_cast<std::size_t>(group - allowance.groups.begin()));
    }
    if (groups.empty()) return false;
    action.part = 0;
    for (std::int64_t count = dice.between(1, 3); count > 0; --count)
        action.groups |= std::uint64_t{1} << dice.among(groups);
    return true;
}

void add_groups(Action& action, const EnvelopeEntry& allowance, std::int64_t one_in, Dice& dice) {
    for (std::size_t group = 0; group < allowance.groups.size(); ++group)
        action.groups |= std::uint64_t{dice.one_in(one_in) ? 1U : 0U} << group;
}

}  // namespace

void draw_target(Action& action, const EnvelopeEntry& allowance, Dice& dice) {
    action.groups = 0;
    action.part = static_cast<std::uint16_t>(dice.below(allowance.parts.size()));
    if (allowance.groups.empty()) return;
    const bool messages = allowance.kind == Kind::drop || allowance.kind == Kind::delay;
    if (messages && dice.one_in(2) && draw_news(action, allowance, dice)) return;
    if (allowance.kind == Kind::stick && dice.one_in(2)) return;
    const std::size_t group = dice.below(allowance.groups.size());
    const std::int64_t percent = dice.between(1, 100);
    if (messages && percent <= 25) {
        // The types that have many instances must not crowd out the others.
        while (allowance.parts[action.part].group != group)
            action.part = static_cast<std::uint16_t>(dice.below(allowance.parts.size()));
        return;
    }
    action.part = 0;
    action.groups = std::uint64_t{1} << group;
    if (percent <= (messages ? 45 : 85)) return;
    add_groups(action, allowance, percent > (messages ? 85 : 93) ? 1 : dice.between(2, 4), dice);
}

void draw_size(Action& action, const EnvelopeEntry& allowance, const plant::Building& building,
               Dice& dice) {
    if (allowance.is_person()) return;
    const bool mostly_full = allowance.kind == Kind::drop && allowance.is_failure;
    const bool at_limit = allowance.most == 0 || !dice.one_in(mostly_full ? 6 : 2);
    action.amount =
        at_limit ? allowance.most : static_cast<std::int32_t>(dice.between(1, allowance.most));
    if (allowance.kind == Kind::delay && action.amount > 1000)
        action.amount -= action.amount % 1000;
    if ((allowance.kind == Kind::clock_drift || allowance.kind == Kind::slip) && dice.one_in(2))
        action.amount = -action.amount;
    if (allowance.kind == Kind::load && dice.one_in(2)) {
        // Just at the capacity, or a person short of it, or just over.
        const double edge = building.car.capacity -
                            building.people.weight * static_cast<double>(dice.between(0, 2));
        action.amount =
            std::clamp(static_cast<std::int32_t>(edge) + dice.one_of({0, 1}), 1, allowance.most);
    }

    const Duration longest =
        std::min(allowance.longest, allowance.longest == never ? longest_spell : never);
    const Duration shortest = allowance.kind == Kind::press ? building.people.press.least : 30ms;
    action.length =
        dice.one_in(8) ? dice.of_any_length(1ms, 30ms) : dice.of_any_length(shortest, longest);
    if (allowance.kind == Kind::press)
        action.length = dice.one_in(4) ? std::max(action.length, shortest) : 300ms;
    if (dice.one_in(8) || action.length > longest) action.length = longest / 1ms * 1ms;
    if (allowance.kind == Kind::reset && dice.one_in(2)) action.length = 0s;
}

void draw_outage(Action& action, const EnvelopeEntry& allowance, Dice& dice) {
    action.amount = allowance.most;
    action.length = allowance.longest / 1ms / dice.between(1, 3) * 1ms;
    if (allowance.groups.empty()) return;
    action.part = 0;
    action.groups = 0;
    if (dice.one_in(2)) draw_news(action, allowance, dice);
    action.groups |= std::uint64_t{1} << dice.below(allowance.groups.size());
    add_groups(action, allowance, dice.one_of({2, 4, 8}), dice);
}

void draw_part_at(Floor floor, Action& action, const EnvelopeEntry& allowance, Dice& dice) {
    std::vector<std::uint16_t> there;
    for (std::size_t part = 0; part < allowance.parts.size(); ++part) {
        if (allowance.parts[part].landing.floor == floor)
            there.push_back(static_cast<std::uint16_t>(part));
    }
    if (!there.empty()) action.part = dice.among(there);
}

Moment draw_theme(Dice& dice) { return dice.among(themes); }

Moment draw_aim(const EnvelopeEntry& allowance, Dice& dice) {
    if (allowance.is_fault()) return dice.among(aims_of_faults);
    if (allowance.kind <= Kind::press) return dice.among(aims_of_calls);
    return dice.among(aims_at_doors);
}

}  // namespace liftbench::bench::hunt
