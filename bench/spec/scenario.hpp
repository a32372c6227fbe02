#pragma once

// What a scenario file adds to a run, with every name resolved.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <liftbench/bench/spec/condition.hpp>
#include <liftbench/bench/spec/fault.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/bench/spec/violation.hpp>

namespace liftbench::bench {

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

struct Send {
    Frame frame;
    Duration every = never;
    Duration lasts = never;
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
    using Action = std::variant<step::Wait, step::Expect, step::ExpectViolation, PlantAction,
                                step::Send, step::EndNamed, step::End, Fault>;

    Action action;
    Location where;
    std::string text;  ///< `expect plant.floor == 3 within 20 s`

    bool checks() const {
        return std::holds_alternative<step::Expect>(action) ||
               std::holds_alternative<step::ExpectViolation>(action);
    }

    /// Whether the step acts, as opposed to waiting or checking. Such a step takes no time.
    bool acts() const { return !checks() && !std::holds_alternative<step::Wait>(action); }

    /// How long a stimulus or a fault goes on, including the time before it begins. 0 for other
    /// steps.
    Duration lasts() const;

    /// The most time that the step can take.
    Duration longest() const;
};

/// A step that acts at a set time. A wait of no time only makes the run last until then.
struct TimedStep {
    Time time{0};
    Step step;
};

struct Scenario {
    /// What the plant lacks for this scenario, with file and line. If it lacks anything, the other
    /// members are empty.
    std::optional<std::string> lack;

    std::map<std::string, Strictness> monitors;
    std::vector<Fault> faults;
    std::vector<Step> steps;
    std::vector<TimedStep> actions;  ///< in order of time
    std::vector<Condition> always;

    /// Every step of the scenario, including its actions.
    std::vector<const Step*> all_steps() const;

    /// Every fault of the scenario, including those that steps start.
    std::vector<const Fault*> all_faults() const;
    std::vector<const Condition*> all_conditions() const;

    /// Whether a step gives the plant work.
    bool gives_work() const;

    /// Whether a step expects this monitor to trip.
    bool expects(std::string_view monitor) const;

    /// Throws InputError if the monitor is off, and so cannot be expected to trip.
    void require_on(const std::string& monitor, const Location& where) const;

    /// Throws InputError if a step, an action or a fault cannot come within this `duration`.
    void require_within(Duration duration) const;
};

/// `file:line`, for an error message.
std::string place_of(const Location& where);

/// The run's scenario, or an empty one.
const Scenario& scenario_of(const RunSpec& spec);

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

/// Steps that cut a node's power for good and repeat its message play that controller. Such steps
/// rely on the controllers of the other default nodes. Returns why they cannot do so on this bench,
/// if they cannot.
std::optional<std::string> why_no_stand_in(const Fault& fault, const Step& repeat,
                                           const BenchSpec& bench, const MessageSet& messages);

/// Why this run's bench or plant cannot carry out its scenario, with file and line, if it
/// cannot.
std::optional<std::string> why_skipped(const RunSpec& spec);

}  // namespace liftbench::bench
