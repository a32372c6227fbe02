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
#include <liftbench/bench/scenario/director.hpp>
#include <liftbench/bench/suite/workers.hpp>

namespace liftbench::bench::hunt {
namespace {

using Kind = Allowance::Kind;

constexpr Duration look_period = 20ms;
constexpr Duration load_patience = 100ms;

/// Ends a run at its first breach, and shows the journal that it goes on.
class Witness : public Observer {
public:
    explicit Witness(Journal& journal) : journal_{journal} {}
    virtual ~Witness() = default;

    Played watch(const RunSpec& spec) {
        try {
            const std::array<Observer*, 1> observers{this};
            const Result result = run(spec, observers);
            if (result.verdict == Verdict::skipped && !started_) throw UserError{result.reason};
            played_.simulated = result.duration;
        } catch (const std::exception& error) {
            if (!started_ && !told_to_stop()) throw;
            if (!played_.breach)
                played_.breach = {std::string{worker_monitor}, error.what(), journal_.clock()};
            played_.simulated = journal_.clock();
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
        journal_.beat(clock_);
        return played_.breach || told_to_stop();
    }

    bool told_to_stop() const { return interrupt_caught() || journal_.told_to_stop(); }

    Journal& journal_;
    Played played_;

private:
    Time clock_{0};
    bool started_ = false;
};

/// Visits the run as a user of the live view does, so each deed acts exactly as a file's action.
class Player final : public Witness {
public:
    Player(const Ground& ground, const Trial& trial, Journal& journal, const Company& company)
        : Witness{journal}, ground_{ground}, company_{company}, spec_{ground.spec} {
        played_.trial = {trial.seed, trial.start_mm, trial.end};
        journal.begin(trial);
        const std::vector<Allowance::Part>& landings = allowances()[Envelope::rider].parts;
        for (const Deed& deed : trial.deeds) {
            if (deed.allowance != Envelope::rider) {
                agenda_.emplace(deed.time, deed);
            } else if (trial.start_mm == 0) {
                spec_.trips.push_back({Time{0}, landings[deed.part].landing,
                                       landings[static_cast<std::size_t>(deed.amount)].landing,
                                       true});
                record(deed);
            }
        }
        auto scenario = std::make_shared<Scenario>(
            Scenario{.monitors = ground.envelope.monitors, .always = ground.envelope.always});
        if (trial.start_mm != 0) scenario->start_position = trial.start_mm / 1000.0;
        scenario->visitor = [this](Director& director) { return visit(director); };
        spec_.scenario = scenario;
        spec_.seed = trial.seed;
    }

    Played play() { return watch(spec_); }

private:
    const std::vector<Allowance>& allowances() const { return ground_.envelope.allowances; }

    void started(Rig& rig) override {
        Witness::started(rig);
        rig_ = &rig;
        referee_ = std::make_unique<Referee>(ground_.envelope, rig.lift(),
                                             *(lookout_ = std::make_unique<Lookout>(rig)));
        if (company_.coverage != nullptr) company_.coverage->count(set_of(Moment::any));
    }

    void progress(const Progress& progress) override {
        Witness::progress(progress);
        referee_->follow(progress);
    }

    void violation(const Violation& violation) override {
        if (company_.coverage != nullptr && !played_.breach) company_.coverage->count(violation);
        Witness::violation(violation);
    }

    // It acts once in a visit, as actions do, and comes again at once.
    Time visit(Director& director) {
        const Time now = director.clock();
        if (played_.breach) return now + 1h;
        if (now == Time{0} && !over_) director.hold(true);
        if (now >= next_look_) look(now);
        if (now >= unload_at_) unload(director);
        if (!over_ && !agenda_.empty() && agenda_.begin()->first <= now) {
            perform(agenda_.extract(agenda_.begin()).mapped(), director);
        } else if (!over_ && now >= played_.trial.end) {
            over_ = true;
            director.act(steps_.emplace_back());
            director.hold(false);
        }
        const Time next = std::min(next_look_, unload_at_);
        if (over_) return next;
        return std::min(
            {next, played_.trial.end, agenda_.empty() ? never : agenda_.begin()->first});
    }

    void look(Time now) {
        next_look_ = now + look_period;
        const Moments begun = lookout_->look(referee_->settle(now));
        if (company_.coverage != nullptr && begun != 0) count(begun);
        if (company_.seen != nullptr && !over_) look_for_novelty(now);
        if (company_.improviser == nullptr || over_) return;
        company_.improviser->improvise({now, begun, rig_->lift(), *lookout_, *referee_}, fresh_);
        for (const Deed& deed : fresh_) agenda_.emplace(deed.time, deed);
        fresh_.clear();
    }

    void count(Moments begun) const {
        Coverage& coverage = *company_.coverage;
        coverage.count(begun);
        for (const Deed& deed : referee_->active()) coverage.met(deed, begun);
        if ((begun & set_of(Moment::door_open)) == 0) return;
        for (const Hallway hallway : front_and_back) {
            const Landing landing{rig_->lift().car().nearest_floor(), hallway};
            if (rig_->lift().open_at(landing)) coverage.count(landing);
        }
    }

    void look_for_novelty(Time now) {
        const std::uint64_t situation = lookout_->situation();
        if (std::exchange(situation_, situation) == situation) return;
        bool novel = company_.seen->add(situation);
        for (const Deed& deed : referee_->active()) {
            if (!allowances()[deed.allowance].is_failure) continue;
            const std::uint64_t failure = std::uint64_t{deed.allowance} << 56 | lookout_->states();
            novel = company_.seen->add(failure) || novel;
        }
        if (novel) played_.novel = now;
    }

    void record(const Deed& deed) {
        journal_.write(played_.trial.deeds.size(), deed);
        played_.trial.deeds.push_back(deed);
    }

    void perform(Deed deed, Director& director) {
        if (played_.trial.deeds.size() == Trial::most_deeds || !referee_->allows(deed)) return;
        const Allowance& allowance = allowances()[deed.allowance];
        // A load that once had to wait for a door need not do so now.
        while (allowance.kind == Kind::load &&
               deed.length > std::max(allowance.longest, load_patience))
            deed.length -= load_patience;
        record(deed);
        referee_->note(deed);
        if (company_.coverage != nullptr) {
            company_.coverage->count(deed);
            company_.coverage->met(deed, lookout_->states());
        }
        if (allowance.kind == Kind::passenger) {
            director.act(steps_.emplace_back(Step{
                step::Passenger{allowance.parts[deed.part].landing,
                                allowance.parts[static_cast<std::size_t>(deed.amount)].landing}}));
            return;
        }
        Step& step = steps_.emplace_back(
            read_step(keys_of(deed, ground_.envelope), {"hunt"}, spec_, rig_->messages()));
        if (auto* load = std::get_if<step::Load>(&step.action)) {
            load->lasts = never;
            cargo_ = &step;
            cargo_place_ = played_.trial.deeds.size() - 1;
            unload_at_ = deed.time + deed.length - 1ms;
            referee_->set_laden(true);
        }
        director.act(step);
    }

    /// A load stays until a door is open. Its last millisecond is a step with a length, so that it
    /// ends in the same phase of its instant as a file's would.
    void unload(Director& director) {
        Deed& deed = played_.trial.deeds[cargo_place_];
        if (!referee_->doorway_open()) {
            unload_at_ += load_patience;
            deed.length += load_patience;
            journal_.write(cargo_place_, deed);
            return;
        }
        const double pounds = std::get<step::Load>(cargo_->action).pounds;
        director.act(steps_.emplace_back(Step{step::Load{pounds, 1ms}}));
        director.act(steps_.emplace_back(Step{step::End{cargo_}}));
        rig_->after(1ms, [this] { referee_->set_laden(false); });
        unload_at_ = never;
    }

    const Ground& ground_;
    Company company_;
    RunSpec spec_;
    Rig* rig_ = nullptr;
    std::unique_ptr<Lookout> lookout_;
    std::unique_ptr<Referee> referee_;
    std::multimap<Time, Deed> agenda_;
    std::vector<Deed> fresh_;
    std::deque<Step> steps_;
    Time next_look_{0};
    bool over_ = false;
    std::uint64_t situation_ = 0;
    const Step* cargo_ = nullptr;
    std::size_t cargo_place_ = 0;
    Time unload_at_ = never;
};

}  // namespace

Played play(const Ground& ground, const Trial& trial, Journal& journal, const Company& company) {
    return Player{ground, trial, journal, company}.play();
}

Played play_text(const std::string& text, const std::string& file, const Options& options,
                 Journal& journal) {
    const MemoryFile copy{text};
    Played played = Witness{journal}.watch(load_scenario(copy.path(), "hunt", options));
    if (played.breach && played.breach->detail.starts_with(copy.path()))
        played.breach->detail.replace(0, copy.path().size(), file);
    return played;
}

}  // namespace liftbench::bench::hunt
