#include <algorithm>

#include <liftbench/bench/hunt/draw.hpp>
#include <liftbench/bench/hunt/improviser.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = Allowance::Kind;

}  // namespace

void Improviser::improvise(const View& view, std::vector<Deed>& deeds) {
    if (view.now < style_.from) return;
    if (view.now >= style_.pause_from && view.now - style_.pause_from < style_.pause) return;
    if (view.now >= next_arrival_) add_arrivals(view, deeds);
    for (const Tactic& tactic : style_.tactics) {
        const Moment aim = tactic.pattern.aim;
        if ((aim != Moment::any && (view.begun & set_of(aim)) == 0) || !dice_.one_in(tactic.one_in))
            continue;
        const Allowance& allowance = ground_.envelope.allowances[tactic.pattern.allowance];
        if (allowance.is_person() && view.referee.people() > style_.room) continue;
        if (allowance.is_failure && (view.now < calm_until_ || view.now > style_.faults_until))
            continue;
        deeds.push_back(follow(tactic, view));
        if (allowance.is_failure && style_.calm > 0s)
            calm_until_ = deeds.back().time + deeds.back().length + style_.calm;
    }
}

void Improviser::add_arrivals(const View& view, std::vector<Deed>& deeds) {
    if (style_.mean_gap == never) {
        next_arrival_ = never;
        return;
    }
    next_arrival_ = view.now + dice_.up_to(2 * style_.mean_gap);
    if (view.referee.people() >= style_.room) return;
    Deed person{.time = view.now + dice_.up_to(19ms), .part = dice_.among(style_.origins)};
    const std::int64_t count =
        dice_.one_in(2) ? 1 : dice_.between((style_.crowd + 1) / 2, style_.crowd);
    for (std::int64_t i = 0; i < count; ++i) {
        if (i == 0 || dice_.one_in(3)) person.amount = dice_.among(style_.destinations);
        deeds.push_back(person);
    }
}

Deed Improviser::follow(const Tactic& tactic, const View& view) {
    Deed deed = tactic.pattern;
    const Allowance& allowance = ground_.envelope.allowances[deed.allowance];
    deed.offset += dice_.up_to(tactic.spread);
    deed.time = view.now + deed.offset;
    if (deed.aim == Moment::any) deed.offset = 0s;
    if (!tactic.keeps_size) draw_size(deed, allowance, ground_.spec.building, dice_);
    if (!tactic.keeps_target) {
        draw_target(deed, allowance, dice_);
        // A call tells most at the floor where the car is, or can only just stop.
        if ((allowance.kind <= Kind::press || allowance.kind == Kind::stick) &&
            deed.aim != Moment::any && !dice_.one_in(4))
            draw_part_at(view.lookout.floor(), deed, allowance, dice_);
        if (allowance.is_person()) deed.amount = dice_.among(style_.destinations);
    }
    if (tactic.outage) draw_outage(deed, allowance, dice_);
    if (allowance.kind == Kind::obstruct) {
        const auto gap = [&](std::size_t part) {
            return view.lift.door(allowance.parts[part].landing.hallway).gap();
        };
        if (gap(deed.part) == 0)
            deed.part = static_cast<std::uint16_t>(allowance.parts.size() - 1 - deed.part);
        // Only a hand gets into a door that is nearly shut.
        if (deed.aim == Moment::nearly_shut && !tactic.keeps_size)
            deed.amount = std::min(deed.amount, static_cast<std::int32_t>(dice_.between(4, 8)));
    }
    return deed;
}

}  // namespace liftbench::bench::hunt
