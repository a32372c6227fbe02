#include <algorithm>

#include <liftbench/bench/hunt/action_generator.hpp>
#include <liftbench/bench/hunt/draw.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;

}  // namespace

void ActionGenerator::generate(const View& view, std::vector<Action>& actions) {
    if (view.now < profile_.from) return;
    if (view.now >= profile_.pause_from && view.now - profile_.pause_from < profile_.pause) return;
    if (view.now >= next_arrival_) add_arrivals(view, actions);
    for (const Tactic& tactic : profile_.tactics) {
        const Moment aim = tactic.pattern.aim;
        if ((aim != Moment::any && (view.begun & set_of(aim)) == 0) || !dice_.one_in(tactic.one_in))
            continue;
        const EnvelopeEntry& allowance = context_.envelope.entries[tactic.pattern.allowance];
        if (allowance.is_person() && view.filter.people() > profile_.room) continue;
        if (allowance.is_failure && (view.now < calm_until_ || view.now > profile_.faults_until))
            continue;
        actions.push_back(follow(tactic, view));
        if (allowance.is_failure && profile_.calm > 0s)
            calm_until_ = actions.back().time + actions.back().length + profile_.calm;
    }
}

void ActionGenerator::add_arrivals(const View& view, std::vector<Action>& actions) {
    if (profile_.mean_gap == never) {
        next_arrival_ = never;
        return;
    }
    next_arrival_ = view.now + dice_.up_to(2 * profile_.mean_gap);
    if (view.filter.people() >= profile_.room) return;
    Action person{.time = view.now + dice_.up_to(19ms), .part = dice_.among(profile_.origins)};
    const std::int64_t count =
        dice_.one_in(2) ? 1 : dice_.between((profile_.crowd + 1) / 2, profile_.crowd);
    for (std::int64_t i = 0; i < count; ++i) {
        if (i == 0 || dice_.one_in(3)) person.amount = dice_.among(profile_.destinations);
        actions.push_back(person);
    }
}

Action ActionGenerator::follow(const Tactic& tactic, const View& view) {
    Action action = tactic.pattern;
    const EnvelopeEntry& allowance = context_.envelope.entries[action.allowance];
    action.offset += dice_.up_to(tactic.spread);
    action.time = view.now + action.offset;
    if (action.aim == Moment::any) action.offset = 0s;
    if (!tactic.keeps_size) draw_size(action, allowance, context_.spec.building, dice_);
    if (!tactic.keeps_target) {
        draw_target(action, allowance, dice_);
        // A call tells most at the floor where the car is, or can only just stop.
        if ((allowance.kind <= Kind::press || allowance.kind == Kind::stick) &&
            action.aim != Moment::any && !dice_.one_in(4))
            draw_part_at(view.tracker.floor(), action, allowance, dice_);
        if (allowance.is_person()) action.amount = dice_.among(profile_.destinations);
    }
    if (tactic.outage) draw_outage(action, allowance, dice_);
    if (allowance.kind == Kind::obstruct) {
        const auto gap = [&](std::size_t part) {
            return view.lift.door(allowance.parts[part].landing.hallway).gap();
        };
        if (gap(action.part) == 0)
            action.part = static_cast<std::uint16_t>(allowance.parts.size() - 1 - action.part);
        // Only a hand gets into a door that is nearly shut.
        if (action.aim == Moment::nearly_shut && !tactic.keeps_size)
            action.amount = std::min(action.amount, static_cast<std::int32_t>(dice_.between(4, 8)));
    }
    return action;
}

}  // namespace liftbench::bench::hunt
