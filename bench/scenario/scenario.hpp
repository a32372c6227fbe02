#pragma once

// What a scenario file adds to a run, with every name resolved.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <liftbench/bench/faults/fault.hpp>
#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/scenario/condition.hpp>
#include <liftbench/plant/people/traffic.hpp>

namespace liftbench::bench {

class StepRunner;
struct Step;

namespace step {

struct Expect {
    Condition condition;
    Duration within{0};
    Duration holds{0};
};

struct ExpectViolation {
    std::string monitor;
    Duration within{0};
};

struct Wait {
    Duration time{0};
};

struct Press {
    std::vector<Button> buttons;
    Duration lasts = 300ms;
};

struct Obstruct {
    Hallway hallway = Hallway::front;
    int width = 30;
    Duration lasts = never;
};

struct Load {
    double pounds = 0;
    Duration lasts = never;
};

struct Send {
    Frame frame;
    Duration every = never;
    Duration lasts = never;
};

struct Force {
    double velocity = 0;
    Duration lasts = never;
};

struct Slip {
    double metres = 0;
};

struct Passenger {
    Landing from;
    Landing to;
};

/// Ends every stimulus and fault that has this text, in lower case.
struct EndNamed {
    std::string text;
};

/// Ends an earlier stimulus or fault before its time. Only a client takes this step.
struct End {
    const Step* begun = nullptr;
};

}  // namespace step

struct Step {
    using Action = std::variant<step::Wait, step::Expect, step::ExpectViolation, step::Press,
                                step::Obstruct, step::Load, step::Send, step::Force, step::Slip,
                                step::Passenger, step::EndNamed, step::End, Fault>;

    Action action;
    Location where;
    std::string text;  ///< `expect plant.floor == 3 within 20 s`

    bool checks() const {
        return std::holds_alternative<step::Expect>(action) ||
               std::holds_alternative<step::ExpectViolation>(action);
    }

    /// Whether it does something, and so takes no time.
    bool acts() const { return !checks() && !std::holds_alternative<step::Wait>(action); }

    /// For how long a stimulus or a fault goes on, with the time before it begins; 0 for the rest.
    Duration lasts() const;

    /// The most time that it can take.
    Duration longest() const;
};

/// A step that acts at a set time. A wait of no time only makes the run last until then.
struct TimedStep {
    Time time{0};
    Step step;
};

struct Scenario {
    /// What the building lacks for this scenario, with file and line. If anything, the rest is
    /// empty.
    std::optional<std::string> lack;

    std::optional<double> start_position;
    std::optional<plant::Traffic> traffic;
    std::map<std::string, Strictness> monitors;
    std::vector<Fault> faults;
    std::vector<Step> steps;
    std::vector<TimedStep> actions;  ///< in order of time
    std::vector<Condition> always;

    /// If set, a client gives further steps as the run goes. This is called when the clock starts
    /// and when the client's step has passed, and again each millisecond until it gives the
    /// step runner something to do.
    std::function<void(StepRunner&)> client;

    /// If set, somebody may add actions as the run goes. This is called at the clock's zero, and
    /// then at the time on it that it returns, when all else in that instant has happened. Unless
    /// it acts, the run goes exactly as it would without.
    std::function<Time(StepRunner&)> visitor;

    /// Those of the actions too.
    std::vector<const Step*> all_steps() const;

    /// Those of the steps too.
    std::vector<const Fault*> all_faults() const;
    std::vector<const Condition*> all_conditions() const;

    /// Whether a step expects this monitor to trip.
    bool expects(std::string_view monitor) const;

    /// Throws InputError if the monitor is off, and so cannot be expected to trip.
    void require_on(const std::string& monitor, const Location& where) const;

    /// Throws InputError if a step, an action or a fault cannot come within this `duration`.
    void require_within(Duration duration) const;
};

/// The texts of a run's stimuli and faults, by which a step may end them.
class EffectNames {
public:
    explicit EffectNames(const Scenario& scenario);

    void add(const Step& step);

    /// Throws InputError if the step would end something that has no such text.
    void check(const Step& step) const;

private:
    std::set<std::string> texts_;
};

/// Steps that cut a node's power for good and repeat its message play that controller. They then
/// count on the controllers of the other default nodes. This says why they cannot, if they cannot.
std::optional<std::string> why_no_stand_in(const Fault& fault, const Step& repeat,
                                           const RunSpec& spec, const MessageSet& messages);

/// Why this run's bench or building cannot carry out its scenario, with file and line, if it
/// cannot.
std::optional<std::string> why_skipped(const RunSpec& spec);

}  // namespace liftbench::bench
