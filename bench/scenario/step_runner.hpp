#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/scenario/checks.hpp>
#include <liftbench/bench/scenario/effects.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>

namespace liftbench::bench {

/// Takes a scenario's steps in order, and beside them its actions and the steps of the run's
/// driver. Each instant is judged after the plant, the nodes and the monitors have had their turn
/// in it.
class StepRunner {
public:
    /// The step runner's place among the monitors of an instant.
    static constexpr std::uint16_t source = 0xFF00;
    using OnStep = std::function<void(const StepEvent&)>;

    /// `driver` may be null.
    StepRunner(Rig& rig, RunDriver* driver, OnStep on_step);

    /// Starts the scenario's faults and its first step. `on_end` is called when the last step has
    /// passed, and when a step or an `always` has failed.
    void start(Faults& faults, const BusContract& contract, std::function<void()> on_end);
    /// Something may have changed, such as a monitor having tripped.
    void wake() { look_by(now()); }

    Checks& checks() { return checks_; }
    bool finished() const {
        return own_.step == nullptr && !directed_ && !held_ && !lasts_its_duration_ &&
               next_action_ == scenario_.actions.size();
    }
    /// Whether the run should go on although the steps have finished: the last step or a fault has
    /// had no time to take effect or to run its length, or a check needs time.
    bool needs_time();
    /// The run ends for another reason. The run fails if an expectation is yet to be met, and is
    /// invalid if anything else is left.
    void cut_short(const std::string& why);
    /// Why the run ended without a verdict, before all that was asked for had happened.
    const std::optional<std::string>& abandoned() const { return abandoned_; }
    /// Which wait, stimulus or fault the run's end has cut short. Such a run may fail, but not
    /// pass.
    const std::optional<std::string>& shortened() const { return shortened_; }

    /// A step that asked something of the plant in vain, with its place and the reason.
    std::optional<std::string> step_without_effect() const;
    /// The same for actions. These come at set times, so like a fault they may miss by chance.
    std::vector<const Step*> actions_without_effect() const;

    // The calls that a driver makes.

    /// Whether a driver that takes steps has yet to finish.
    bool directed() const { return directed_; }
    /// Begins the driver's next step, and returns its number, which follows the scenario's. A
    /// stimulus or a fault must outlive the run, and any other step must last until the next call.
    std::size_t take(const Step& step);
    /// The answer that the driver's last step got, if that was a `uds`.
    std::optional<std::vector<std::uint8_t>> taken_answer() const {
        return taken_.tester != nullptr ? taken_.tester->answer() : std::nullopt;
    }
    /// Carries out a step that takes no time, as one of the scenario's actions, and returns its
    /// number. The step must outlive the run.
    std::size_t act(const Step& step);
    /// While the run is held, it does not end merely because all is done. Release it just after an
    /// action.
    void hold(bool held) { held_ = held; }
    /// The driver has no more steps, so the run ends as a scenario does.
    void finish();
    /// Ends the run as failed, for a check that a client made by itself.
    void fail(const Location& where, std::vector<std::string> seen);
    /// Ends the run as invalid.
    void abandon(const std::string& why);

    const std::vector<Effect>& effects() { return effects_->under_way(); }
    const Probe& probe() const { return checks_.probe(); }
    Time clock() const { return rig_.clock(); }

private:
    void look_by(Time time);
    void look();
    bool passes(RunningStep& running);
    void next_step();
    void next_action();
    void drive();
    void begin(RunningStep& running, std::size_t number, const Step& step);
    void apply(const Step& step);
    void tell(const RunningStep& running, StepEvent::State state) const;
    bool driver_takes_steps() const { return driver_ != nullptr && driver_->takes_steps(); }
    Time now() const { return rig_.simulator().now(); }

    Rig& rig_;
    const Scenario& scenario_;
    RunDriver* driver_;
    OnStep on_step_;
    std::function<void()> on_end_;
    Checks checks_;
    const Faults* faults_ = nullptr;    // set by `start`
    std::unique_ptr<Effects> effects_;  // set by `start`
    RunningStep own_;    // the scenario's current step; has no step once the last has passed
    RunningStep taken_;  // the driver's current step; has no step while none is under way
    /// Counts the scenario's steps, and the actions and driver's steps so far.
    std::size_t numbered_;
    std::size_t next_action_ = 0;
    std::unordered_set<const Step*> acted_;  // the steps that came as actions
    bool directed_;
    bool held_ = false;
    bool lasts_its_duration_;  // nothing else gives the run a length
    Time settled_{0};          // when the last step has had its effect, if it is a step that acts
    std::optional<std::string> abandoned_;
    std::optional<std::string> shortened_;
    sim::Alarm look_;
    sim::Alarm action_;
    sim::Alarm drive_;
};

}  // namespace liftbench::bench
