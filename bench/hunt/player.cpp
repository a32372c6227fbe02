#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include <liftbench/bench/config/scenario_file.hpp>
#include <liftbench/bench/config/step_entry.hpp>
#include <liftbench/bench/hunt/player.hpp>
#include <liftbench/bench/hunt/trial_text.hpp>
#include <liftbench/bench/nodes/memory_file.hpp>
#include <liftbench/bench/run/run.hpp>
#include <liftbench/bench/scenario/step_runner.hpp>
#include <liftbench/bench/suite/workers.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = EnvelopeEntry::Kind;

constexpr Duration look_period = 20ms;
constexpr Duration load_patience = 100ms;

/// Ends a run at its first breach, and shows the status that it goes on.
class RunWatcher : public Observer {
public:
    explicit RunWatcher(WorkerStatus& status) : status_{status} {}
    virtual ~RunWatcher() = default;

    Played watch(const RunSpec& spec) {
        try {
            const std::array<Observer*, 1> observers{this};
            const Result result = run(spec, observers);
            if (result.verdict == Verdict::skipped && !started_) throw UserError{result.reason};
            played_.simulated = result.duration;
        } catch (const std::exception& error) {
            if (!started_ && !told_to_stop()) throw;
            if (!played_.breach)
                played_.breach = {std::string{worker_monitor}, error.what(), status_.clock()};
            played_.simulated = status_.clock();
        }
        played_.interrupted = told_to_stop();
        return std::move(played_);
    }

protected:
    bool wants_frames() const override { return false; }
    void started(Rig& /*rig*/) override { started_ = true; }
    void progress(const Progress& progress) override { clock_ = progress.time; }

    void violation(const Violation& violation) override {
        if (violation.severity == Severity::error && !played_.breach)
            played_.breach = {violation.monitor, violation.detail, violation.time};
    }

    bool interrupted() override {
        status_.beat(clock_);
        return played_.breach || told_to_stop();
    }

    bool told_to_stop() const { return interrupt_caught() || status_.told_to_stop(); }

    WorkerStatus& status_;
    Played played_;

private:
    Time clock_{0};
    bool started_ = false;
};

/// Visits the run as a user of the live view does, so each action acts exactly as a file's action.
class Player final : public RunWatcher {
public:
    Player(const HuntContext& context, const Trial& trial, WorkerStatus& status,
           const Participants& participants)
        : RunWatcher{status}, context_{context}, participants_{participants}, spec_{context.spec} {
        played_.trial = {trial.seed, trial.start_mm, trial.end};
        status.begin(trial);
        const std::vector<EnvelopeEntry::Part>& landings = entries()[Envelope::rider].parts;
        for (const Action& action : trial.actions) {
            if (action.allowance != Envelope::rider) {
                agenda_.emplace(action.time, action);
            } else if (trial.start_mm == 0) {
                spec_.trips.push_back({Time{0}, landings[action.part].landing,
                                       landings[static_cast<std::size_t>(action.amount)].landing,
                                       true});
                record(action);
            }
        }
        auto scenario = std::make_shared<Scenario>(
            Scenario{.monitors = context.envelope.monitors, .always = context.envelope.always});
        if (trial.start_mm != 0) scenario->start_position = trial.start_mm / 1000.0;
        scenario->visitor = [this](StepRunner& runner) { return visit(runner); };
        spec_.scenario = scenario;
        spec_.seed = trial.seed;
    }

    Played play() { return watch(spec_); }

private:
    const std::vector<EnvelopeEntry>& entries() const { return context_.envelope.entries; }

    void started(Rig& rig) override {
        RunWatcher::started(rig);
        rig_ = &rig;
        filter_ = std::make_unique<ActionFilter>(
            context_.envelope, rig.lift(), *(tracker_ = std::make_unique<LiftStateTracker>(rig)));
        if (participants_.coverage != nullptr) participants_.coverage->count(set_of(Moment::any));
    }

    void progress(const Progress& progress) override {
        RunWatcher::progress(progress);
        filter_->follow(progress);
    }

    void violation(const Violation& violation) override {
        if (participants_.coverage != nullptr && !played_.breach)
            participants_.coverage->count(violation);
        RunWatcher::violation(violation);
    }

    // It acts once in a visit, as actions do, and comes again at once.
    Time visit(StepRunner& runner) {
        const Time now = runner.clock();
        if (played_.breach) return now + 1h;
        if (now == Time{0} && !over_) runner.hold(true);
        if (now >= next_look_) look(now);
        if (now >= unload_at_) unload(runner);
        if (!over_ && !agenda_.empty() && agenda_.begin()->first <= now) {
            perform(agenda_.extract(agenda_.begin()).mapped(), runner);
        } else if (!over_ && now >= played_.trial.end) {
            over_ = true;
            runner.act(steps_.emplace_back());
            runner.hold(false);
        }
        const Time next = std::min(next_look_, unload_at_);
        if (over_) return next;
        return std::min(
            {next, played_.trial.end, agenda_.empty() ? never : agenda_.begin()->first});
    }

    void look(Time now) {
        next_look_ = now + look_period;
        const Moments begun = tracker_->look(filter_->settle(now));
        if (participants_.coverage != nullptr && begun != 0) count(begun);
        if (participants_.seen != nullptr && !over_) look_for_novelty(now);
        if (participants_.generator == nullptr || over_) return;
        participants_.generator->generate({now, begun, rig_->lift(), *tracker_, *filter_}, fresh_);
        for (const Action& action : fresh_) agenda_.emplace(action.time, action);
        fresh_.clear();
    }

    void count(Moments begun) const {
        Coverage& coverage = *participants_.coverage;
        coverage.count(begun);
        for (const Action& action : filter_->active()) coverage.met(action, begun);
        if ((begun & set_of(Moment::door_open)) == 0) return;
        for (const Hallway hallway : front_and_back) {
            const Landing landing{rig_->lift().car().nearest_floor(), hallway};
            if (rig_->lift().open_at(landing)) coverage.count(landing);
        }
    }

    void look_for_novelty(Time now) {
        const std::uint64_t situation = tracker_->situation();
        if (std::exchange(situation_, situation) == situation) return;
        bool novel = participants_.seen->add(situation);
        for (const Action& action : filter_->active()) {
            if (!entries()[action.allowance].is_failure) continue;
            const std::uint64_t failure =
                std::uint64_t{action.allowance} << 56 | tracker_->states();
            novel = participants_.seen->add(failure) || novel;
        }
        if (novel) played_.novel = now;
    }

    void record(const Action& action) {
        status_.write(played_.trial.actions.size(), action);
        played_.trial.actions.push_back(action);
    }

    void perform(Action action, StepRunner& runner) {
        if (played_.trial.actions.size() == Trial::most_actions || !filter_->allows(action)) return;
        const EnvelopeEntry& allowance = entries()[action.allowance];
        // A load that once had to wait for a door need not do so now.
        while (allowance.kind == Kind::load &&
               action.length > std::max(allowance.longest, load_patience))
            action.length -= load_patience;
        record(action);
        filter_->note(action);
        if (participants_.coverage != nullptr) {
            participants_.coverage->count(action);
            participants_.coverage->met(action, tracker_->states());
        }
        if (allowance.kind == Kind::passenger) {
            runner.act(steps_.emplace_back(Step{step::Passenger{
                allowance.parts[action.part].landing,
                allowance.parts[static_cast<std::size_t>(action.amount)].landing}}));
            return;
        }
        Step& step = steps_.emplace_back(
            read_step(keys_of(action, context_.envelope), {"hunt"}, spec_, rig_->messages()));
        if (auto* load = std::get_if<step::Load>(&step.action)) {
            load->lasts = never;
            cargo_ = &step;
            cargo_place_ = played_.trial.actions.size() - 1;
            unload_at_ = action.time + action.length - 1ms;
            filter_->set_laden(true);
        }
        runner.act(step);
    }

    /// A load stays until a door is open. Its last millisecond is a step with a length, so that it
    /// ends in the same phase of its instant as a file's would.
    void unload(StepRunner& runner) {
        Action& action = played_.trial.actions[cargo_place_];
        if (!filter_->doorway_open()) {
            unload_at_ += load_patience;
            action.length += load_patience;
            status_.write(cargo_place_, action);
            return;
        }
        const double pounds = std::get<step::Load>(cargo_->action).pounds;
        runner.act(steps_.emplace_back(Step{step::Load{pounds, 1ms}}));
        runner.act(steps_.emplace_back(Step{step::End{cargo_}}));
        rig_->after(1ms, [this] { filter_->set_laden(false); });
        unload_at_ = never;
    }

    const HuntContext& context_;
    Participants participants_;
    RunSpec spec_;
    Rig* rig_ = nullptr;
    std::unique_ptr<LiftStateTracker> tracker_;
    std::unique_ptr<ActionFilter> filter_;
    std::multimap<Time, Action> agenda_;
    std::vector<Action> fresh_;
    std::deque<Step> steps_;
    Time next_look_{0};
    bool over_ = false;
    std::uint64_t situation_ = 0;
    const Step* cargo_ = nullptr;
    std::size_t cargo_place_ = 0;
    Time unload_at_ = never;
};

}  // namespace

Played play(const HuntContext& context, const Trial& trial, WorkerStatus& status,
            const Participants& participants) {
    return Player{context, trial, status, participants}.play();
}

Played play_text(const std::string& text, const std::string& file, const Options& options,
                 WorkerStatus& status) {
    const MemoryFile copy{text};
    Played played = RunWatcher{status}.watch(load_scenario(copy.path(), "hunt", options));
    if (played.breach && played.breach->detail.starts_with(copy.path()))
        played.breach->detail.replace(0, copy.path().size(), file);
    return played;
}

}  // namespace liftbench::bench::hunt
