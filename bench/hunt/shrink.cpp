#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include <liftbench/bench/hunt/lane_file.hpp>
#include <liftbench/bench/hunt/player.hpp>
#include <liftbench/bench/hunt/shrink.hpp>
#include <liftbench/bench/hunt/trial_text.hpp>
#include <liftbench/bench/os/workers.hpp>

namespace liftbench::bench::hunt {
namespace {

/// Effort is counted in simulated time, so that it is the same on every machine.
constexpr Duration most_effort = 20h;
constexpr Duration most_emulated_effort = 15min;
constexpr Duration effort_of_start = 10s;
constexpr Duration effort_of_hang = 2h;

/// A scenario of so few actions is not worth looking for another way to the failure.
constexpr std::size_t few_actions = 4;
constexpr int retellings = 150;

bool is_reference(const BenchSpec& bench) {
    return std::ranges::all_of(bench.nodes, [](const NodeSpec& node) {
        return node.placement == Placement::builtin && node.builtin.library.empty() &&
               !node.builtin.firmware;
    });
}

class Shrinker {
public:
    Shrinker(const HuntContext& context, const Find& find)
        : context_{context},
          best_{find.trial},
          failure_{find.failure},
          dice_{context.spec.seed, "shrinking " + find.failure.name()},
          effort_left_{context.spec.bench.has(Placement::emulated) ? most_emulated_effort
                                                                   : most_effort} {
        reference_.bench = "virtual";
    }

    std::optional<Shrunk> shrink() {
        Shrunk as_found{text_of(best_, failure_), failure_};
        if (accept(best_)) {
            if (failure_.time > context_.envelope.length) skip_to_the_end();
            reduce();
            for (int i = 0; i < retellings && worth_retelling(); ++i) {
                if (retell()) reduce();
            }
            simplify();
        }
        const Played again = apart([&](WorkerStatus& status) {
            return play_text(text_of(best_, failure_), file_of(failure_.name()), context_.options,
                             status);
        });
        if (interrupt_caught()) return std::nullopt;
        if (!fails_alike(again)) return as_found;
        return Shrunk{text_of(best_, failure_), again.failure.value_or(failure_), true, fair_};
    }

private:
    std::string text_of(const Trial& trial, const RunFailure& failure) const {
        return scenario_text(trial, failure, context_);
    }

    bool tired() const { return effort_left_ <= 0s || interrupt_caught(); }
    bool worth_retelling() const {
        return !tired() && (best_.actions.size() > few_actions || fair_ == false);
    }
    bool fails_alike(const Played& played) const {
        return played.failure && played.failure->signature() == failure_.signature();
    }

    /// Plays in a process of its own, which may die of it.
    Played apart(const std::function<Played(WorkerStatus&)>& play) {
        WorkerStatus status;
        Workers workers;
        workers.start(0, [&] {
            const Played played = play(status);
            Lane carrier{.simulated = played.simulated, .coverage = Coverage{context_.envelope}};
            if (played.failure) carrier.finds[""] = {*played.failure, played.trial};
            return pack(carrier);
        });
        bool hung = false;
        std::vector<Workers::Finished> finished;
        while ((finished = workers.wait(100ms)).empty()) {
            hung = hung || status.hung();
            if (hung) workers.kill(0);
            if (interrupt_caught()) workers.interrupt();
        }
        Played played{.simulated = status.clock()};
        if (!finished[0].death.empty()) {
            played.trial = status.trial(context_.envelope);
            played.failure = death_of(status, hung ? "" : finished[0].death);
        } else {
            const Lane carrier = unpack_lane(finished[0].answer, context_.envelope, {"a worker"});
            for (const auto& [name, find] : carrier.finds) played = {find.trial, find.failure};
            played.simulated = carrier.simulated;
        }
        effort_left_ -= played.simulated + effort_of_start;
        if (played.failure && played.failure->is_hang()) effort_left_ -= effort_of_hang;
        return played;
    }

    /// Takes what was played for the best so far, if it shows the failure and keeps the blame.
    bool adopt(Played played) {
        if (!played.failure || !fails_alike(played)) return false;
        Trial& trial = played.trial;
        trial.end = std::min<Time>(
            trial.end, std::chrono::ceil<std::chrono::seconds>(played.failure->time + 1ms));
        if (!is_reference(context_.spec.bench)) {
            const std::string text = text_of(trial, *played.failure);
            const bool fair = !apart([&](WorkerStatus& status) {
                                   return play_text(text, "", reference_, status);
                               }).failure;
            if (!fair && fair_ == true) return false;
            fair_ = fair;
        }
        best_ = std::move(trial);
        failure_ = *played.failure;
        return true;
    }

    bool accept(const Trial& trial) {
        return !tired() &&
               adopt(apart([&](WorkerStatus& status) { return play(context_, trial, status); }));
    }

    bool accept_change(const std::function<void(Trial&)>& change) {
        Trial trial = best_;
        change(trial);
        std::ranges::stable_sort(trial.actions, {}, &Action::time);
        return trial != best_ && accept(trial);
    }

    /// Actions that were aimed miss when those before them go. This aims them again, in a run that
    /// has few others.
    bool retell() {
        const Duration length = dice_.of_any_size(15, 90) * 1s;
        const Time from =
            dice_.one_in(8) ? std::max<Time>(failure_.time / 1s * 1s - length + 5s, 0s) : 0s;
        const Plan plan = retold_plan(context_, best_, from, from + length, dice_);
        Dice dice{static_cast<std::uint32_t>(dice_.between(0, UINT32_MAX)), "retelling"};
        const Played played = apart([&](WorkerStatus& status) {
            ActionGenerator generator{context_, plan.profile, dice};
            return play(context_, plan.trial, status, {&generator});
        });
        if (!fails_alike(played)) return false;
        const auto before = std::tuple{best_, failure_, fair_};
        if (!adopt(played)) return false;
        remove_actions();
        const auto& [trial, failure, fair] = before;
        if (fair_ != fair || best_.actions.size() < trial.actions.size()) return true;
        std::tie(best_, failure_, fair_) = before;
        return false;
    }

    /// There is effort for only a few long runs, and often nothing but their length matters. So
    /// this tries one late job, and then the last actions alone.
    void skip_to_the_end() {
        const auto job = std::ranges::find(best_.actions, Envelope::job, &Action::entry);
        const auto only_job = [&](Trial& trial) {
            trial.actions = {
                {.time = trial.end, .amount = job->amount, .entry = job->entry, .part = job->part}};
        };
        if (job != best_.actions.end() && accept_change(only_job)) return;
        constexpr std::ptrdiff_t last_actions = 16;
        accept_change([](Trial& trial) {
            if (std::ssize(trial.actions) > last_actions)
                trial.actions.erase(trial.actions.begin(), trial.actions.end() - last_actions);
        });
    }

    void reduce() {
        for (std::size_t before = SIZE_MAX; best_.actions.size() < before;) {
            before = best_.actions.size();
            remove_actions();
            close_gaps();
        }
    }

    /// Halves first, then quarters, down to single actions.
    void remove_actions() {
        for (std::size_t chunk = std::bit_floor(best_.actions.size()); chunk > 0; chunk /= 2) {
            for (std::size_t first = 0; first < best_.actions.size() && !tired();) {
                const auto remove = [&](Trial& trial) {
                    const auto begin = trial.actions.begin() + static_cast<std::ptrdiff_t>(first);
                    const std::size_t count = std::min(chunk, trial.actions.size() - first);
                    trial.actions.erase(begin, begin + static_cast<std::ptrdiff_t>(count));
                };
                if (!accept_change(remove)) first += chunk;
            }
        }
    }

    /// By whole seconds, which keeps each action's place among the periodic frames.
    void close_gaps() {
        for (std::size_t next = 0; next < best_.actions.size() && !tired(); ++next) {
            const Time last = next == 0 ? Time{0} : best_.actions[next - 1].time;
            for (Duration cut = (best_.actions[next].time - last) / 1s * 1s;
                 cut >= 4s || (next == 0 && cut > 0s); cut = cut / 2s * 1s) {
                const bool closed = accept_change([&](Trial& trial) {
                    for (std::size_t i = next; i < trial.actions.size(); ++i)
                        trial.actions[i].time -= cut;
                    trial.end -= cut;
                });
                if (closed) break;
            }
        }
    }

    void simplify() {
        accept_change([](Trial& trial) { trial.seed = RunSpec{}.seed; });
        accept_change([](Trial& trial) { trial.start = 0; });
        for (std::size_t place = 0; place < best_.actions.size(); ++place) simplify_action(place);
        remove_actions();
        accept_change([](Trial& trial) {
            trial.end = trial.actions.empty() ? 1s : trial.actions.back().time;
        });
        accept_change([](Trial& trial) { trial.seed = RunSpec{}.seed; });
    }

    void simplify_action(std::size_t place) {
        const auto change = [&](const std::function<void(Action&)>& how) {
            return place < best_.actions.size() &&
                   accept_change([&](Trial& trial) { how(trial.actions[place]); });
        };
        if (place >= best_.actions.size()) return;
        const Action was = best_.actions[place];
        // Losses by chance change with each message that is spared, and certain ones do not.
        const EnvelopeEntry& entry = context_.envelope.entries[was.entry];
        if (entry.kind == EnvelopeEntry::Kind::drop)
            change([&](Action& action) { action.amount = entry.most; });
        for (std::uint64_t bit = 1; bit != 0 && bit <= was.groups; bit *= 2) {
            change([&](Action& action) {
                if (action.groups != bit) action.groups &= ~bit;
            });
        }
        for (const Duration unit : {1000ms, 100ms, 10ms}) {
            const bool round = was.time % unit == 0s || change([&](Action& action) {
                                   if (action.offset < action.time % unit) action.aim = no_state;
                                   action.offset = action.aim == no_state
                                                       ? 0s
                                                       : action.offset - action.time % unit;
                                   action.time -= action.time % unit;
                               });
            if (round) break;
        }
        if (was.length == never) return;
        if (entry.kind == EnvelopeEntry::Kind::reset &&
            change([](Action& action) { action.length = 0s; }))
            return;
        const Duration least = entry.kind == EnvelopeEntry::Kind::call ? entry.shortest : 1ms;
        for (const Duration length :
             std::initializer_list<Duration>{100ms, 300ms, 1s, was.length / 2s * 1s,
                                             was.length / 1s * 1s, was.length / 100ms * 100ms}) {
            if (length >= least && length < was.length &&
                change([&](Action& action) { action.length = length; }))
                break;
        }
    }

    const HuntContext& context_;
    Options reference_ = context_.options;
    Trial best_;
    RunFailure failure_;
    std::optional<bool> fair_;  // whether the reference firmware passes the best
    Dice dice_;
    Duration effort_left_;
};

}  // namespace

std::optional<Shrunk> shrink(const HuntContext& context, const Find& find) {
    return Shrinker{context, find}.shrink();
}

}  // namespace liftbench::bench::hunt
