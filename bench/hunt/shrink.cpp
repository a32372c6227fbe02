#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include <liftbench/bench/hunt/lane_file.hpp>
#include <liftbench/bench/hunt/player.hpp>
#include <liftbench/bench/hunt/shrink.hpp>
#include <liftbench/bench/hunt/trial_text.hpp>
#include <liftbench/bench/suite/workers.hpp>

namespace liftbench::bench::hunt {
namespace {

/// Effort is counted in simulated time, so that it is the same on every machine.
constexpr Duration most_effort = 20h;
constexpr Duration most_emulated_effort = 15min;
constexpr Duration effort_of_start = 10s;
constexpr Duration effort_of_hang = 2h;

/// A scenario of so few deeds is not worth looking for another way to the breach.
constexpr std::size_t few_deeds = 4;
constexpr int retellings = 150;

bool is_reference(const BenchSpec& bench) {
    return std::ranges::all_of(bench.nodes, [](const NodeSpec& node) {
        return node.placement == Placement::builtin && node.library.empty() && !node.firmware;
    });
}

class Shrinker {
public:
    Shrinker(const Ground& ground, const Find& find)
        : ground_{ground},
          best_{find.trial},
          breach_{find.breach},
          dice_{ground.spec.seed, "shrinking " + find.breach.name()},
          effort_left_{ground.spec.bench.has(Placement::emulated) ? most_emulated_effort
                                                                  : most_effort} {
        reference_.bench = "virtual";
    }

    std::optional<Shrunk> shrink() {
        Shrunk as_found{text_of(best_, breach_), breach_};
        if (accept(best_)) {
            if (breach_.time > ground_.envelope.length) skip_to_the_end();
            reduce();
            for (int i = 0; i < retellings && worth_retelling(); ++i) {
                if (retell()) reduce();
            }
            simplify();
        }
        const Played again = apart([&](Journal& journal) {
            return play_text(text_of(best_, breach_), file_of(breach_.name()), ground_.options,
                             journal);
        });
        if (interrupt_caught()) return std::nullopt;
        if (!fails_alike(again)) return as_found;
        return Shrunk{text_of(best_, breach_), again.breach.value_or(breach_), true, fair_};
    }

private:
    std::string text_of(const Trial& trial, const Breach& breach) const {
        return scenario_text(trial, breach, ground_);
    }

    bool tired() const { return effort_left_ <= 0s || interrupt_caught(); }
    bool worth_retelling() const {
        return !tired() && (best_.deeds.size() > few_deeds || fair_ == false);
    }
    bool fails_alike(const Played& played) const {
        return played.breach && played.breach->signature() == breach_.signature();
    }

    /// Plays in a process of its own, which may die of it.
    Played apart(const std::function<Played(Journal&)>& play) {
        Journal journal;
        Workers workers;
        workers.start(0, [&] {
            const Played played = play(journal);
            Lane carrier{.simulated = played.simulated, .coverage = Coverage{ground_.envelope}};
            if (played.breach) carrier.finds[""] = {*played.breach, played.trial};
            return pack(carrier);
        });
        bool hung = false;
        std::vector<Workers::Finished> finished;
        while ((finished = workers.wait(100ms)).empty()) {
            hung = hung || journal.hung();
            if (hung) workers.kill(0);
            if (interrupt_caught()) workers.interrupt();
        }
        Played played{.simulated = journal.clock()};
        if (!finished[0].death.empty()) {
            played.trial = journal.trial(ground_.envelope);
            played.breach = death_of(journal, hung ? "" : finished[0].death);
        } else {
            const Lane carrier = unpack_lane(finished[0].answer, ground_.envelope, {"a worker"});
            for (const auto& [name, find] : carrier.finds) played = {find.trial, find.breach};
            played.simulated = carrier.simulated;
        }
        effort_left_ -= played.simulated + effort_of_start;
        if (played.breach && played.breach->is_hang()) effort_left_ -= effort_of_hang;
        return played;
    }

    /// Takes what was played for the best so far, if it shows the breach and keeps the blame.
    bool adopt(Played played) {
        if (!played.breach || !fails_alike(played)) return false;
        Trial& trial = played.trial;
        trial.end = std::min<Time>(
            trial.end, std::chrono::ceil<std::chrono::seconds>(played.breach->time + 1ms));
        if (!is_reference(ground_.spec.bench)) {
            const std::string text = text_of(trial, *played.breach);
            const bool fair = !apart([&](Journal& journal) {
                                   return play_text(text, "", reference_, journal);
                               }).breach;
            if (!fair && fair_ == true) return false;
            fair_ = fair;
        }
        best_ = std::move(trial);
        breach_ = *played.breach;
        return true;
    }

    bool accept(const Trial& trial) {
        return !tired() &&
               adopt(apart([&](Journal& journal) { return play(ground_, trial, journal); }));
    }

    bool accept_change(const std::function<void(Trial&)>& change) {
        Trial trial = best_;
        change(trial);
        std::ranges::stable_sort(trial.deeds, {}, &Deed::time);
        return trial != best_ && accept(trial);
    }

    /// Deeds that were aimed miss when those before them go. This aims them again, in a run that
    /// has few others.
    bool retell() {
        const Duration length = dice_.of_any_size(15, 90) * 1s;
        const Time from =
            dice_.one_in(8) ? std::max<Time>(breach_.time / 1s * 1s - length + 5s, 0s) : 0s;
        const Plan plan = retold_plan(ground_, best_, from, from + length, dice_);
        Dice dice{static_cast<std::uint32_t>(dice_.between(0, UINT32_MAX)), "retelling"};
        const Played played = apart([&](Journal& journal) {
            Improviser improviser{ground_, plan.style, dice};
            return play(ground_, plan.trial, journal, {&improviser});
        });
        if (!fails_alike(played)) return false;
        const auto before = std::tuple{best_, breach_, fair_};
        if (!adopt(played)) return false;
        remove_deeds();
        const auto& [trial, breach, fair] = before;
        if (fair_ != fair || best_.deeds.size() < trial.deeds.size()) return true;
        std::tie(best_, breach_, fair_) = before;
        return false;
    }

    /// There is effort for only a few long runs, and often nothing but their length matters. So
    /// this tries one late passenger, and then the last deeds alone.
    void skip_to_the_end() {
        const auto person = std::ranges::find(best_.deeds, Envelope::passenger, &Deed::allowance);
        const auto only_person = [&](Trial& trial) {
            trial.deeds = {{.time = trial.end,
                            .amount = person->amount,
                            .allowance = person->allowance,
                            .part = person->part}};
        };
        if (person != best_.deeds.end() && accept_change(only_person)) return;
        constexpr std::ptrdiff_t last_deeds = 16;
        accept_change([](Trial& trial) {
            if (std::ssize(trial.deeds) > last_deeds)
                trial.deeds.erase(trial.deeds.begin(), trial.deeds.end() - last_deeds);
        });
    }

    void reduce() {
        for (std::size_t before = SIZE_MAX; best_.deeds.size() < before;) {
            before = best_.deeds.size();
            remove_deeds();
            close_gaps();
        }
    }

    /// Halves first, then quarters, down to single deeds.
    void remove_deeds() {
        for (std::size_t chunk = std::bit_floor(best_.deeds.size()); chunk > 0; chunk /= 2) {
            for (std::size_t first = 0; first < best_.deeds.size() && !tired();) {
                const auto remove = [&](Trial& trial) {
                    const auto begin = trial.deeds.begin() + static_cast<std::ptrdiff_t>(first);
                    const std::size_t count = std::min(chunk, trial.deeds.size() - first);
                    trial.deeds.erase(begin, begin + static_cast<std::ptrdiff_t>(count));
                };
                if (!accept_change(remove)) first += chunk;
            }
        }
    }

    /// By whole seconds, which keeps each deed's place among the periodic frames.
    void close_gaps() {
        for (std::size_t next = 0; next < best_.deeds.size() && !tired(); ++next) {
            const Time last = next == 0 ? Time{0} : best_.deeds[next - 1].time;
            for (Duration cut = (best_.deeds[next].time - last) / 1s * 1s;
                 cut >= 4s || (next == 0 && cut > 0s); cut = cut / 2s * 1s) {
                const bool closed = accept_change([&](Trial& trial) {
                    for (std::size_t i = next; i < trial.deeds.size(); ++i)
                        trial.deeds[i].time -= cut;
                    trial.end -= cut;
                });
                if (closed) break;
            }
        }
    }

    void simplify() {
        accept_change([](Trial& trial) { trial.seed = RunSpec{}.seed; });
        accept_change([](Trial& trial) { trial.start_mm = 0; });
        for (std::size_t place = 0; place < best_.deeds.size(); ++place) simplify_deed(place);
        remove_deeds();
        accept_change(
            [](Trial& trial) { trial.end = trial.deeds.empty() ? 1s : trial.deeds.back().time; });
        accept_change([](Trial& trial) { trial.seed = RunSpec{}.seed; });
    }

    void simplify_deed(std::size_t place) {
        const auto change = [&](const std::function<void(Deed&)>& how) {
            return place < best_.deeds.size() &&
                   accept_change([&](Trial& trial) { how(trial.deeds[place]); });
        };
        if (place >= best_.deeds.size()) return;
        const Deed was = best_.deeds[place];
        // Losses by chance change with each message that is spared, and certain ones do not.
        const Allowance& allowance = ground_.envelope.allowances[was.allowance];
        if (allowance.kind == Allowance::Kind::drop)
            change([&](Deed& deed) { deed.amount = allowance.most; });
        for (std::uint64_t bit = 1; bit != 0 && bit <= was.groups; bit *= 2) {
            change([&](Deed& deed) {
                if (deed.groups != bit) deed.groups &= ~bit;
            });
        }
        for (const Duration unit : {1000ms, 100ms, 10ms}) {
            const bool round =
                was.time % unit == 0s || change([&](Deed& deed) {
                    if (deed.offset < deed.time % unit) deed.aim = Moment::any;
                    deed.offset = deed.aim == Moment::any ? 0s : deed.offset - deed.time % unit;
                    deed.time -= deed.time % unit;
                });
            if (round) break;
        }
        if (was.length == never) return;
        if (allowance.kind == Allowance::Kind::reset &&
            change([](Deed& deed) { deed.length = 0s; }))
            return;
        const bool press = allowance.kind == Allowance::Kind::press;
        const Duration least = press ? ground_.spec.building.people.press.least : 1ms;
        for (const Duration length :
             std::initializer_list<Duration>{100ms, 300ms, 1s, was.length / 2s * 1s,
                                             was.length / 1s * 1s, was.length / 100ms * 100ms}) {
            if (length >= least && length < was.length &&
                change([&](Deed& deed) { deed.length = length; }))
                break;
        }
    }

    const Ground& ground_;
    Options reference_ = ground_.options;
    Trial best_;
    Breach breach_;
    std::optional<bool> fair_;  // whether the reference firmware passes the best
    Dice dice_;
    Duration effort_left_;
};

}  // namespace

std::optional<Shrunk> shrink(const Ground& ground, const Find& find) {
    return Shrinker{ground, find}.shrink();
}

}  // namespace liftbench::bench::hunt
