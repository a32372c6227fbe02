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
        const State aim = tactic.pattern.aim;
        if ((aim != no_state && (view.begun & set_of(aim)) == 0) || !dice_.one_in(tactic.one_in))
            continue;
        const EnvelopeEntry& entry = context_.envelope.entries[tactic.pattern.entry];
        if (entry.is_job() && view.filter.jobs() > profile_.room) continue;
        if (entry.is_failure && (view.now < calm_until_ || view.now > profile_.faults_until))
            continue;
        actions.push_back(follow(tactic, view));
        if (entry.is_failure && profile_.calm > 0s)
            calm_until_ = actions.back().time + actions.back().length + profile_.calm;
    }
}

void ActionGenerator::add_arrivals(const View& view, std::vector<Action>& actions) {
    if (profile_.mean_gap == never) {
        next_arrival_ = never;
        return;
    }
    next_arrival_ = view.now + dice_.up_to(2 * profile_.mean_gap);
    if (view.filter.jobs() >= profile_.room) return;
    Action job{.time = view.now + dice_.up_to(19ms), .part = dice_.among(profile_.origins)};
    const std::int64_t count =
        dice_.one_in(2) ? 1 : dice_.between((profile_.crowd + 1) / 2, profile_.crowd);
    for (std::int64_t i = 0; i < count; ++i) {
        if (i == 0 || dice_.one_in(3)) job.amount = dice_.among(profile_.destinations);
        actions.push_back(job);
    }
}

Action ActionGenerator::follow(const Tactic& tactic, const View& view) {
    Action action = tactic.pattern;
    const EnvelopeEntry& entry = context_.envelope.entries[action.entry];
    action.offset += dice_.up_to(tactic.spread);
    action.time = view.now + action.offset;
    if (action.aim == no_state) action.offset = 0s;
    if (!tactic.keeps_size) draw_size(action, entry, dice_);
    if (!tactic.keeps_target) {
        draw_target(action, context_, dice_);

        if ((entry.sets_going() || entry.kind == Kind::stick) && action.aim != no_state &&
            !dice_.one_in(4))
            draw_part_at(view.tracker.place(), action, entry, dice_);
        if (entry.is_job()) action.amount = dice_.among(profile_.destinations);
    }
    if (tactic.outage) draw_outage(action, context_, dice_);
    view.tracker.fit(action, entry, tactic.keeps_size, dice_);
    return action;
}

}  // namespace liftbench::bench::hunt
