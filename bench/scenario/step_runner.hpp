#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/results/result.hpp>
#include <liftbench/bench/run/observer.hpp>
#include <liftbench/bench/scenario/probe.hpp>
#include <liftbench/bench/scenario/stimuli.hpp>

namespace liftbench::bench {

/// Takes a scenario's steps in order, and beside them its actions and the steps of its client, and
/// watches its `always`. It judges each instant after the plant, the nodes and the monitors have
/// had their turn in it.
class StepRunner {
public:
    /// Among the monitors of an instant.
    static constexpr std::uint16_t source = 0xFF00;

    using OnStep = std::function<void(const StepEvent&)>;
    using OnPassenger = std::function<void(const step::Passenger&)>;

    /// A stimulus or a fault that goes on, or is yet to begin.
    struct Effect {
        std::string_view text;
        Time over = never;  ///< on the scenario's clock
        std::variant<const Step*, const Fault*> begun;
    };

    /// From now on it follows the bus, so that conditions know what came before the clock started.
    StepRunner(Rig& rig, const Scenario& scenario, Findings& findings, OnStep on_step);

    /// Starts the scenario's clock: its faults, and its first step. `on_end` is called when the
    /// last step has passed, and when a step or an `always` has failed.
    void start(const plant::Crowd& crowd, Faults& faults, const BusContract& contract,
               std::function<void()> on_end, OnPassenger on_passenger);

    /// Something may have changed, such as a monitor having tripped.
    void wake();

    bool finished() const {
        return script_.done && !directed_ && !held_ && next_action_ == scenario_.actions.size();
    }

    /// Whether the run should go on although it has finished: the last step or a fault has had no
    /// time to take effect, or an `always` waits for its first evidence.
    bool needs_time() const;

    /// Whether an `always` lacks a first frame, and the run is too young for that to be late.
    bool awaits_start_up() const;

    bool holds_car_up() const { return stimuli_.holds_car_up(); }

    /// The run has reached its duration. An `always` that has been judged no longer is.
    void stop_watching() { watching_ = false; }

    /// The run is about to end. That is a failure if an `always` could never be judged.
    void conclude();

    /// Whether a client may still give steps.
    bool directed() const { return directed_; }

    /// Whether a step of the scenario, or one that the client has given, expects it to trip.
    bool expects(std::string_view monitor) const;

    /// Begins the client's next step, and returns its number, which follows the scenario's. A
    /// stimulus or a fault must outlive the run, and any other step the next call.
    std::size_t take(const Step& step);

    /// Carries out a step that takes no time, as one of the scenario's actions, and returns its
    /// number. It must outlive the run.
    std::size_t act(const Step& step);

    /// While it is held, the run does not end for being done. Let go of it just after an action.
    void hold(bool held) { held_ = held; }

    const std::vector<Effect>& effects();

    /// The client has no more steps, so the run ends as a scenario does.
    void finish();

    /// Ends the run as failed, for a check that the client made by itself.
    void fail(const Location& where, std::vector<std::string> seen);

    /// Ends the run as invalid.
    void abandon(const std::string& why);

    double read(const Signal& signal) const { return probe_.read(signal); }
    bool knows(const Signal& signal) const { return probe_.lack(signal) == Probe::Lack::none; }
    Time clock() const { return now() - origin_; }

    /// The run ends for another reason. That is a failure if an expectation is yet to be met, and
    /// invalid if something else is left.
    void cut_short(const std::string& why);

    const std::optional<Failure>& failure() const { return failure_; }

    /// Why the run ended without a verdict, before all that was asked for had happened.
    const std::optional<std::string>& abandoned() const { return abandoned_; }

private:
    enum class Outcome : std::uint8_t { pending, passed, failed };

    /// How far the scenario's steps have come, or the client's.
    struct Cursor {
        const Step* step = nullptr;  ///< the latest to begin
        std::size_t number = 0;
        bool done = true;
        Time began{0};
        std::optional<Time> met;  ///< its condition
    };

    void look();
    bool check_always();
    bool passes(Cursor& cursor);
    void continue_script();
    void ask_client();
    void next_action();
    void visit();
    void begin(Cursor& cursor, std::size_t number, const Step& step);
    void apply(const Step& step);
    void note(std::string_view text, Duration lasts, std::variant<const Step*, const Fault*> begun);
    void end(const Step* begun);
    void end(const Fault* begun);
    void end_named(const std::string& text);
    Outcome judge(Cursor& cursor);
    Outcome judge(Cursor& cursor, const step::Expect& expect);
    Outcome judge(const Cursor& cursor, const step::ExpectViolation& expect);
    Outcome until(Time time, Outcome then);
    Truth truth_of(const Condition& condition);
    bool awaits_first_frame(const Condition& condition, Time since) const;
    void fail_always(const Condition& condition, std::string_view how);
    void fail_step(const Cursor& cursor, const std::string& how);
    std::vector<std::string> general_evidence() const;
    void tell(const Cursor& cursor, StepEvent::State state) const;
    Time now() const { return rig_.simulator().now(); }

    Rig& rig_;
    const Scenario& scenario_;
    Findings& findings_;
    OnStep on_step_;
    std::function<void()> on_end_;
    OnPassenger on_passenger_;
    Probe probe_;
    Stimuli stimuli_;
    Faults* faults_ = nullptr;
    Time origin_{0};

    Cursor script_;
    Cursor client_;
    std::size_t numbered_;  // the scenario's steps, and the actions and client's steps so far
    std::size_t next_action_ = 0;
    bool directed_;
    bool held_ = false;
    bool watching_ = true;
    std::vector<Effect> effects_;
    std::map<std::string, std::size_t, std::less<>> trips_claimed_;
    std::vector<const Condition*> unjudged_;  // of `always`
    Time settled_{0};  // when the last step has had its effect, if that is one that acts
    Time gaps_rechecked_{0};
    Time last_change_{0};  // of any fault
    std::optional<Failure> failure_;
    std::optional<std::string> abandoned_;
    sim::Alarm look_;
    sim::Alarm ask_;
    sim::Alarm action_;
    sim::Alarm visit_;
};

}  // namespace liftbench::bench
