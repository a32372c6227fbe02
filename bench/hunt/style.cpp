#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <span>

#include <liftbench/bench/hunt/draw.hpp>
#include <liftbench/bench/hunt/style.hpp>
#include <liftbench/can_db/host/quantity.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = Allowance::Kind;

/// Primes, so that long runs fall in every lane. They take about a third of a hunt's time.
constexpr std::uint64_t between_longest_runs = 127;
constexpr std::uint64_t between_long_runs = 61;

/// Long enough for 16 bits of hundredths of a second to wrap.
constexpr Duration long_run = 12min;

/// A tactic without an aim comes about every 10 s.
constexpr int looks_between_unaimed = 500;

constexpr std::array rare_moments{
    Moment::before_reversal, Moment::before_reversal, Moment::before_reversal, Moment::nudging,
    Moment::overload,        Moment::between_floors,  Moment::failure};

Duration longest_of(const Envelope& envelope, std::uint64_t run) {
    if (run % between_longest_runs == between_longest_runs - 1) return envelope.long_runs;
    return run % between_long_runs == 0 ? std::min<Duration>(long_run, envelope.long_runs) : 0s;
}

Duration gap_at(double per_minute) {
    return per_minute <= 0 ? never : from_seconds(std::min(60 / per_minute, 1e6)) / 1ms * 1ms;
}

/// All landings, or those of a few floors, so that people meet.
std::vector<std::uint16_t> draw_places(const Ground& ground, std::int64_t floors, Dice& dice) {
    const std::vector<Allowance::Part>& all = ground.envelope.allowances[Envelope::passenger].parts;
    std::vector<Floor> chosen(static_cast<std::size_t>(floors));
    for (Floor& floor : chosen) floor = dice.among(all).landing.floor;
    std::vector<std::uint16_t> places;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (chosen.empty() || std::ranges::count(chosen, all[i].landing.floor) > 0)
            places.push_back(static_cast<std::uint16_t>(i));
    }
    return places;
}

void draw_traffic(Style& style, const Ground& ground, Dice& dice) {
    const Envelope& envelope = ground.envelope;
    style.mean_gap = gap_at(envelope.per_minute / static_cast<double>(dice.between(1, 6)));
    style.origins = style.destinations = draw_places(ground, 0, dice);
    style.crowd = envelope.crowd;
    if (!envelope.guided) {
        style.room = 30;
        return;
    }
    if (dice.one_in(2)) style.origins = draw_places(ground, dice.between(1, 3), dice);
    if (dice.one_in(3)) style.destinations = draw_places(ground, dice.between(1, 3), dice);
    if (dice.one_in(8)) style.destinations = style.origins;
    if (!dice.one_in(5)) style.crowd = 1;
    if (dice.one_in(5)) style.room = 1;
}

Tactic draw_tactic(std::uint16_t index, Moment theme, Moment aim, const Ground& ground,
                   Dice& dice) {
    const Allowance& allowance = ground.envelope.allowances[index];
    Tactic tactic{.pattern = {.allowance = index}};
    if (ground.envelope.guided) tactic.pattern.aim = draw_aim(allowance, dice);
    // An obstacle or a load can only come while the door is open.
    const bool needs_door = allowance.kind > Kind::press && !allowance.is_fault();
    const bool at_door = theme == Moment::door_closing || theme == Moment::nearly_shut;
    if (theme != Moment::any && (at_door || !needs_door) && !dice.one_in(4))
        tactic.pattern.aim = theme;
    if (aim != Moment::any) tactic.pattern.aim = aim;
    draw_target(tactic.pattern, allowance, dice);
    draw_size(tactic.pattern, allowance, ground.spec.building, dice);
    tactic.keeps_target = allowance.is_fault() && dice.one_in(3);
    tactic.keeps_size = dice.one_in(4);
    tactic.one_in = dice.one_of({1, 1, 2, 4});
    if (theme != Moment::any && tactic.pattern.aim == theme) tactic.one_in = dice.one_of({1, 1, 2});
    if (aim != Moment::any) tactic.one_in = 1;
    if (tactic.pattern.aim == Moment::any) tactic.one_in *= looks_between_unaimed;
    tactic.spread = dice.one_of<Duration>({30ms, 120ms, 400ms, 400ms, 1s, 1s, 2s});
    // What is soon over must be hit at once.
    if ((set_of(tactic.pattern.aim) & set_of(Moment::before_reversal, Moment::nearly_shut)) != 0)
        tactic.spread = dice.one_of<Duration>({80ms, 80ms, 200ms});
    return tactic;
}

/// Of the allowances that `wanted` picks, a few get a tactic each, with this aim if it has one.
void add_tactics(Style& style, std::int64_t count, const Ground& ground, Dice& dice, auto wanted,
                 Moment aim = Moment::any) {
    const Envelope& envelope = ground.envelope;
    std::vector<std::uint16_t> choices;
    for (std::size_t i = 0; i < envelope.allowances.size(); ++i) {
        const Allowance& allowance = envelope.allowances[i];
        if (!wanted(allowance)) continue;
        // Those with more to choose from are chosen more often.
        choices.insert(choices.end(), 1 + allowance.groups.size() / 5,
                       static_cast<std::uint16_t>(i));
    }
    for (std::int64_t i = 0; i < count && !choices.empty(); ++i)
        style.tactics.push_back(draw_tactic(dice.among(choices), style.theme, aim, ground, dice));
}

/// Keeps the doors at work, if the theme is among their moments. A trip takes three times as long.
void set_the_stage(Style& style, const Ground& ground, Dice& dice) {
    const auto add = [&](Kind kind, Moment aim) {
        add_tactics(
            style, 1, ground, dice, [&](const Allowance& each) { return each.kind == kind; }, aim);
    };
    if (style.theme == Moment::before_reversal) add(Kind::obstruct, Moment::door_open);
    if (style.theme == Moment::nearly_shut && dice.one_in(2)) add(Kind::load, Moment::nearly_shut);
    if (style.theme >= Moment::door_opening && dice.one_in(2)) add(Kind::press, Moment::door_shut);
}

void add_failures(Style& style, const Ground& ground, Dice& dice) {
    const auto failure = std::mem_fn(&Allowance::is_failure);
    add_tactics(style, dice.between(style.theme == Moment::any ? 1 : 3, 5), ground, dice, failure);
    // A rare moment must not pass unused, and a tactic costs nothing until its moment comes.
    for (const Moment rare : rare_moments) {
        const bool wanted = ground.envelope.guided && dice.one_in(2);
        add_tactics(style, wanted ? 1 : 0, ground, dice, failure, rare);
    }
}

/// Firmware that trusts an old value errs only once the lift has moved on, and only if no other
/// message tells it better. Short losses of one message seldom show that.
bool add_outages(Style& style, const Ground& ground, Dice& dice) {
    const std::size_t before = style.tactics.size();
    const auto burst = [](const Allowance& each) {
        return each.is_failure && each.kind == Kind::drop;
    };
    add_tactics(style, dice.between(2, 4), ground, dice, burst);
    for (const Moment rare : {Moment::off_level, Moment::overload})
        add_tactics(style, dice.between(0, 1), ground, dice, burst, rare);
    for (Tactic& tactic : std::span{style.tactics}.subspan(before)) tactic.outage = true;
    return style.tactics.size() > before;
}

void draw_tactics(Style& style, bool with_failures, const Ground& ground, Dice& dice) {
    const bool people = ground.envelope.per_minute > 0;
    const bool aimed_people = people && ground.envelope.guided;
    if (ground.envelope.guided && dice.one_in(2)) style.theme = draw_theme(dice);
    set_the_stage(style, ground, dice);
    const int more = style.theme == Moment::any ? 0 : 1;
    add_tactics(style, dice.between(0, 2), ground, dice, [&](const Allowance& each) {
        return each.kind == Kind::press || (each.kind == Kind::passenger && aimed_people);
    });
    add_tactics(style, dice.between(more, 2), ground, dice,
                [](const Allowance& each) { return each.kind > Kind::press && !each.is_fault(); });
    add_tactics(style, dice.one_in(4) ? 1 : 0, ground, dice,
                [](const Allowance& each) { return each.is_fault() && !each.is_failure; });
    if (with_failures) {
        const bool outages =
            ground.envelope.guided && dice.one_in(4) && add_outages(style, ground, dice);
        if (!outages) add_failures(style, ground, dice);
    }
    if (dice.one_in(6)) style.calm = ground.spec.building.service.fault_grace + dice.up_to(20s);
    // Few people, who are soon delivered when it is over.
    if (style.theme != Moment::any && !dice.one_in(4)) {
        style.crowd = 1;
        style.room = std::min<std::size_t>(style.room, 2);
    }
    if (people) return;
    add_tactics(style, 1, ground, dice,
                [](const Allowance& each) { return each.kind == Kind::press; });
    style.tactics.back().pattern.aim = Moment::any;
    style.tactics.back().one_in = looks_between_unaimed;
}

/// The faults that last the whole run. Margins run out where all are at their limits together.
void add_background(Trial& trial, const Ground& ground, Dice& dice) {
    const std::vector<Allowance>& allowances = ground.envelope.allowances;
    const bool worst_case = ground.envelope.guided && dice.one_in(5);
    for (std::size_t i = 0; i < allowances.size(); ++i) {
        const Allowance& allowance = allowances[i];
        if (allowance.longest != never) continue;
        if (!worst_case && !dice.one_in(allowance.kind == Kind::drop ? 2 : 4)) continue;
        for (int times = allowance.kind == Kind::clock_drift ? 2 : 1; times > 0; --times) {
            Deed deed{.allowance = static_cast<std::uint16_t>(i)};
            draw_target(deed, allowance, dice);
            draw_size(deed, allowance, ground.spec.building, dice);
            if (!allowance.groups.empty() && dice.one_in(2)) deed.groups = all_groups(allowance);
            if (worst_case) deed.amount = deed.amount < 0 ? -allowance.most : allowance.most;
            deed.length = never;
            trial.deeds.push_back(deed);
        }
    }
}

void draw_start(Plan& plan, const Ground& ground, Dice& dice) {
    const Layout& layout = ground.spec.building.layout;
    const Envelope& envelope = ground.envelope;
    if (envelope.start == Envelope::Start::lobby) return;
    const std::vector<Allowance::Part>& landings = envelope.allowances[Envelope::rider].parts;
    if (dice.one_in(2)) {
        plan.trial.start_mm = layout.position_mm(dice.among(landings).landing.floor);
    } else if (envelope.per_minute > 0 && landings[0].landing.floor == Floor{1} && dice.one_in(4)) {
        for (std::int64_t riders = dice.of_any_size(1, envelope.crowd); riders > 0; --riders) {
            plan.trial.deeds.push_back(
                {.amount = dice.among(plan.style.destinations), .allowance = Envelope::rider});
        }
    }
}

/// Nothing restarts a node, so that its clock runs on. The lift is busy throughout, or else is left
/// alone for most of the time.
void lengthen(Plan& plan, Duration length, const Ground& ground, Dice& dice) {
    Style& style = plan.style;
    plan.trial.end = style.faults_until = length;
    style.room = Style{}.room;
    style.crowd = 1;
    style.origins = style.destinations = draw_places(ground, 0, dice);
    style.mean_gap = gap_at(ground.envelope.per_minute / static_cast<double>(dice.between(2, 4)));
    if (!dice.one_in(4)) return;
    style.pause_from = dice.up_to(20s);
    style.pause = length - style.pause_from - dice.up_to(std::min<Duration>(length / 2, 40s));
}

void change(Deed& deed, const Ground& ground, Dice& dice) {
    const Allowance& allowance = ground.envelope.allowances[deed.allowance];
    const std::int64_t way = deed.length == never ? dice.between(1, 2) : dice.between(1, 4);
    if (deed.allowance == Envelope::rider) return;
    if (way == 1) {
        draw_target(deed, allowance, dice);
    } else if (way == 2) {
        const bool throughout = deed.length == never;
        draw_size(deed, allowance, ground.spec.building, dice);
        if (throughout) deed.length = never;
    } else {
        const Duration shift = dice.of_any_length(1ms, 1s) * dice.one_of({-1, 1});
        deed.time = std::max(deed.time + shift, Time{0});
        if (deed.offset + shift < 0s) deed.aim = Moment::any;
        deed.offset = deed.aim == Moment::any ? 0s : deed.offset + shift;
    }
}

}  // namespace

bool is_long_run(const Envelope& envelope, std::uint64_t run) {
    return longest_of(envelope, run) > envelope.length;
}

Plan fresh_plan(const Ground& ground, std::uint64_t run, Dice& dice) {
    const Envelope& envelope = ground.envelope;
    Plan plan{.trial = {.seed = static_cast<std::uint32_t>(dice.between(1, 99'999))}};
    const bool is_long = is_long_run(envelope, run);
    const bool with_failures = !is_long && !dice.one_in(3);
    draw_traffic(plan.style, ground, dice);
    draw_tactics(plan.style, with_failures, ground, dice);
    add_background(plan.trial, ground, dice);
    draw_start(plan, ground, dice);

    const Duration longest = std::min<Duration>(
        envelope.length, 30s + std::min<std::int64_t>(static_cast<std::int64_t>(run), 3600) * 1s);
    plan.trial.end = dice.of_any_size(longest / 8s, longest / 1s) * 1s;
    plan.style.faults_until = dice.one_in(3) ? plan.trial.end / 2s * 1s : plan.trial.end;
    if (envelope.guided && dice.one_in(10)) {
        plan.style.pause_from = dice.up_to(plan.trial.end / 8);
        plan.style.pause = dice.up_to(plan.trial.end * 3 / 4);
    }
    if (is_long) lengthen(plan, longest_of(envelope, run), ground, dice);
    return plan;
}

Plan mutated_plan(const Ground& ground, const Trial& kept, Dice& dice) {
    Plan plan{.trial = kept};
    std::vector<Deed>& deeds = plan.trial.deeds;
    for (std::int64_t changes = dice.between(0, 2); changes > 0 && !deeds.empty(); --changes) {
        const auto from_end = dice.of_any_size(1, std::ssize(deeds));
        change(*(deeds.end() - from_end), ground, dice);
    }
    std::ranges::stable_sort(deeds, {}, &Deed::time);

    Style& style = plan.style;
    draw_traffic(style, ground, dice);
    draw_tactics(style, !dice.one_in(3), ground, dice);
    // The first of them strikes at the new state itself.
    if (!style.tactics.empty()) {
        Deed deed = dice.among(style.tactics).pattern;
        if (deed.allowance == Envelope::passenger) deed.amount = dice.among(style.destinations);
        deed.time = kept.end + dice.up_to(100ms);
        deed.aim = Moment::any;
        deeds.push_back(deed);
    }
    style.from = kept.end;
    plan.trial.end = style.faults_until = (kept.end / 1s + dice.between(10, 60)) * 1s;
    return plan;
}

Plan retold_plan(const Ground& ground, const Trial& trial, Time from, Time end, Dice& dice) {
    Plan plan{.trial = {.seed = dice.one_in(2) ? trial.seed : 1, .end = end},
              .style = {.from = from, .faults_until = end}};
    Style& style = plan.style;
    const auto recent = static_cast<std::size_t>(dice.of_any_size(1, 16));
    std::size_t people = 0;
    std::size_t others = 0;
    for (const Deed& deed : std::views::reverse(trial.deeds)) {
        const bool person = ground.envelope.allowances[deed.allowance].is_person();
        if (deed.length == never) {
            plan.trial.deeds.insert(plan.trial.deeds.begin(), deed);
        } else if (person && ++people <= recent) {
            style.origins.push_back(deed.part);
            style.destinations.push_back(static_cast<std::uint16_t>(deed.amount));
        }
        if (deed.length == never || deed.allowance == Envelope::rider ||
            (person && deed.aim == Moment::any) || ++others > std::min<std::size_t>(recent, 4))
            continue;
        const bool at_a_floor = ground.envelope.allowances[deed.allowance].kind <= Kind::press;
        style.tactics.push_back(
            {.pattern = deed,
             .keeps_target = !at_a_floor || dice.one_in(3),
             .keeps_size = true,
             .one_in = deed.aim == Moment::any ? looks_between_unaimed / 2 : dice.one_of({1, 1, 2}),
             .spread = dice.one_of<Duration>({0ms, 20ms, 200ms})});
    }
    if (style.origins.empty() || dice.one_in(3))
        style.origins = style.destinations = draw_places(ground, 0, dice);
    if (ground.envelope.per_minute > 0) style.mean_gap = (end - from) / dice.between(1, 5);
    if (dice.one_in(4)) style.crowd = ground.envelope.crowd;
    if (dice.one_in(4)) plan.trial.start_mm = trial.start_mm;
    return plan;
}

}  // namespace liftbench::bench::hunt
