#include <algorithm>
#include <climits>
#include <cstdlib>
#include <utility>

#include <liftbench/bench/replay/track.hpp>

namespace liftbench::bench::replay {
namespace {

/// Memory must have a bound even on a bus that is never free.
constexpr Duration longest_wait = 120s;

}  // namespace

std::optional<Difference> earlier(std::optional<Difference> a, std::optional<Difference> b) {
    return !a || (b && b->time < a->time) ? std::move(b) : std::move(a);
}

void Track::recorded(const Output& output, Time began) {
    const Time from = rules_.on_bus ? std::min(last_chance_, began) : began;
    append(recorded_, {output, from, began});
    recorded_.back().clock -= output.time - from;
    if (rules_.on_bus) offer_bus(began, began + 1ns);
}

void Track::replayed(const Output& output) {
    const Time time = std::max(output.time, replayed_.empty() ? Time{0} : replayed_.back().time);
    append(replayed_, {output, time, time});
    replayed_.back().time = time;
    offer_bus(time, rules_.on_bus ? last_chance_ : never);
}

void Track::append(Samples& side, const Sample& sample) const {
    if (!side.empty() && side.back().tentative &&
        sample.from - side.back().until <= rules_.tolerance)
        side.back().excused = true;
    side.push_back(sample);
}

void Track::chance(Time from, Time until) {
    last_chance_ = std::max(last_chance_, until);
    offer_bus(from, until);
}

void Track::offer_bus(Time from, Time until) {
    for (; had_chance_ < replayed_.size() && replayed_[had_chance_].time < until; ++had_chance_)
        replayed_[had_chance_].chance = std::max(from, replayed_[had_chance_].time);
}

std::optional<Difference> Track::judge(Time settled) {
    chance(settled - longest_wait, rules_.on_bus ? settled - longest_wait : settled);
    std::optional<Difference> found = judge_recorded(settled);
    // Every recorded frame that could be its partner must have had its pick.
    Time known = std::min(settled, last_chance_);
    if (recorded_judged_ < recorded_.size())
        known = std::min(known, recorded_[recorded_judged_].from);
    found = earlier(std::move(found), judge_replayed(known));
    forget(known);
    return found;
}

std::optional<Difference> Track::close(Time recorded_from, Time replayed_from) {
    for (Sample& sample : recorded_) sample.excused |= sample.until >= recorded_from;
    for (Sample& sample : replayed_) sample.excused |= sample.chance >= replayed_from;
    std::optional<Difference> found = judge_recorded(never);
    return earlier(std::move(found), judge_replayed(never));
}

bool Track::quiet_since(Time time) const {
    const auto quiet = [&](const Samples& side, std::size_t judged) {
        return judged == side.size() && (side.empty() || side.back().time < time);
    };
    return quiet(recorded_, recorded_judged_) && quiet(replayed_, replayed_judged_);
}

// Judging goes on after a difference, so that later frames are paired and do not seem extra.
std::optional<Difference> Track::judge_recorded(Time settled) {
    std::optional<Difference> found;
    for (; recorded_judged_ < recorded_.size(); ++recorded_judged_) {
        const Sample& sample = recorded_[recorded_judged_];
        if (sample.until + rules_.tolerance >= settled) break;
        const bool paired = pair(sample);
        if (sample.excused || found) continue;
        const bool held = holds(replayed_, sample);
        if (!held || (!paired && !let_pass())) found = describe(sample, true, !held);
    }
    return found;
}

std::optional<Difference> Track::judge_replayed(Time settled) {
    for (; replayed_judged_ < replayed_.size(); ++replayed_judged_) {
        const Sample& sample = replayed_[replayed_judged_];
        if (sample.time + rules_.tolerance >= settled) break;
        if (!needs_partner(replayed_judged_)) continue;
        const bool held = holds(recorded_, sample);
        if (!held || (!sample.paired && !let_pass())) return describe(sample, false, !held);
    }
    return std::nullopt;
}

// A board adds its error counters and its CRC to NodeStatus, which other placements lack. ESI is
// set by the CAN controller, and not by firmware.
bool Track::same_value(const BusFrame& a, const BusFrame& b) const {
    if (a.id != b.id || a.fd != b.fd || a.switches_bitrate != b.switches_bitrate) return false;
    if (!rules_.is_node_status) return a.has_data_of(b);
    return a.length == b.length && a.data[0] == b.data[0] && a.data[1] == b.data[1];
}

bool Track::needs_partner(std::size_t replayed) const {
    const Sample& sample = replayed_[replayed];
    const bool replaced = sample.replaceable && replayed + 1 < replayed_.size() &&
                          sample.chance >= replayed_[replayed + 1].time;
    return !sample.excused && !replaced;
}

// A value holds until the next output.
bool Track::holds(const Samples& side, const Sample& sample) const {
    auto each = std::ranges::lower_bound(side, sample.from - rules_.tolerance, {}, &Sample::until);
    if (each != side.begin()) --each;
    int least = INT_MAX;
    int most = INT_MIN;
    for (; each != side.end() && each->from <= sample.until + rules_.tolerance; ++each) {
        if (same_value(each->value, sample.value)) return true;
        if (!rules_.sampled || each->value.length != sample.value.length) continue;
        const int other = rules_.sampled->amount(each->value.classic());
        const int off = std::abs(other - rules_.sampled->amount(sample.value.classic()));
        if (other != 0 && off > 0 && off <= rules_.sampled->error) return true;
        least = std::min(least, other);
        most = std::max(most, other);
    }
    if (!rules_.sampled || least >= most) return false;
    const int amount = rules_.sampled->amount(sample.value.classic());
    return amount >= least - rules_.sampled->slack && amount <= most + rules_.sampled->slack;
}

// Pairs a recorded output with the oldest replayed one that needs a partner, or else with the
// nearest.
bool Track::pair(const Sample& recorded) {
    Sample* best = nullptr;
    const auto first =
        std::ranges::lower_bound(replayed_, recorded.from - rules_.tolerance, {}, &Sample::time);
    for (auto i = static_cast<std::size_t>(first - replayed_.begin()); i < replayed_.size(); ++i) {
        Sample& each = replayed_[i];
        const Duration after = each.time - recorded.until;
        if (after > rules_.tolerance) break;
        if (each.paired) continue;
        if (after <= Duration{0} || best == nullptr || after < recorded.from - best->time)
            best = &each;
        if (after > Duration{0} || needs_partner(i)) break;
    }
    if (best == nullptr) return false;
    best->paired = true;
    credit_ = std::min(credit_ + 1, most_credit);
    return true;
}

bool Track::let_pass() {
    if (!rules_.may_skip || credit_ < frames_a_skip) return false;
    credit_ -= frames_a_skip;
    return true;
}

Difference Track::describe(const Sample& sample, bool is_recorded, bool value_differs) const {
    using enum Difference::Kind;
    Difference found{is_recorded ? missing : extra, sample.time, std::max(sample.clock, Time{0}),
                     sample.value.id, sample.value.bus};
    (is_recorded ? found.recorded : found.replayed) = sample.value;

    const Samples& other = is_recorded ? replayed_ : recorded_;
    const auto later = std::ranges::upper_bound(other, sample.until, {}, &Sample::from);
    if (!value_differs) return found;
    if (later != other.begin()) {
        found.kind = value;
        (is_recorded ? found.replayed : found.recorded) = std::prev(later)->value;
    }
    // The output counts as early or late only if its value is the other side's next value.
    // Otherwise that side has gone another way.
    const auto next = std::find_if(later, other.end(), [&](const Sample& each) {
        return later == other.begin() || !same_value(each.value, std::prev(later)->value);
    });
    if (next != other.end() && same_value(next->value, sample.value)) {
        found.kind = is_recorded ? late : early;
        found.by = next->until - sample.until;
    }
    return found;
}

void Track::forget(Time settled) {
    const Time needed = settled - 2 * rules_.tolerance;
    for (; recorded_judged_ > 1 && recorded_[1].until < needed; --recorded_judged_)
        recorded_.pop_front();
    for (; replayed_judged_ > 1 && replayed_[1].time < needed; --replayed_judged_, --had_chance_)
        replayed_.pop_front();
}

}  // namespace liftbench::bench::replay
