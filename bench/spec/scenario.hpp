#pragma once

// What a scenario file adds to a run, with every name resolved.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <liftbench/bench/spec/condition.hpp>
#include <liftbench/bench/spec/fault.hpp>
#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/bench/spec/violation.hpp>
#include <liftbench/can_db/host/frame_pattern.hpp>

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
    BusFrame frame;
    Duration every = never;
    Duration lasts = never;
    bool counts = false;  ///< the bench puts the message's counter in
    bool seals = false;   ///< likewise its checksum
};

/// Changes what a simulated node sends.
struct Set {
    const MessageInfo* message = nullptr;
    std::vector<dbc::Assignment> values;
    Duration ramp{0};
    std::optional<Duration> length;  ///< the earlier values return then

    bool lasts_for_good() const { return !length && ramp == Duration{0}; }
};

struct Play {
    struct Item {
        Time time;  ///< from the start of the step
        BusFrame frame;
    };

    std::shared_ptr<const std::vector<Item>> frames;  ///< at least one, in order of time
    Fault quiet;                                      ///< silences the simulated senders meanwhile
    std::filesystem::path file;
};

struct ExpectFrame {
    FramePattern pattern;
    Duration within{0};
};

struct ExpectNoFrame {
    FramePattern pattern;
    Duration holds{0};
};

struct Uds {
    /// Without `within`: the time for each frame, the time after "response pending", and in all.
    static constexpr Duration patience = 1s;
    static constexpr Duration pending_patience = 5s;
    static constexpr Duration longest = 2min;

    Diagnostics address;
    std::vector<std::uint8_t> request;
    /// Hex digits in lower case, `?` for any digit and a last `*` for any rest. Nothing if no reply
    /// may come.
    std::optional<std::string> reply;
    std::optional<Duration> within;
};

struct Type {
    std::size_t node = 0;
    std::string text;  ///< with its line end
};

struct SetPins {
    std::vector<std::pair<Signal, double>> values;
    Duration lasts = never;
};

struct ExpectOutput {
    std::size_t node = 0;
    std::string text;
    Duration within{0};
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
    using Action =
        std::variant<step::Wait, step::Expect, step::ExpectViolation, PlantAction, step::Send,
                     step::Set, step::SetPins, step::Play, step::ExpectFrame, step::ExpectNoFrame,
                     step::Uds, step::Type, step::ExpectOutput, step::EndNamed, step::End, Fault>;

    Action action;
    Location where;
    std::string text;  ///< `expect plant.floor == 3 within 20 s`

    template <typename... Kinds>
    bool is() const {
        return (std::holds_alternative<Kinds>(action) || ...);
    }

    bool checks() const {
        return is<step::Expect, step::ExpectViolation, step::ExpectFrame, step::ExpectNoFrame,
                  step::Uds, step::ExpectOutput>();
    }

    /// Whether the step acts, as opposed to waiting or checking. Such a step takes no time.
    bool acts() const { return !checks() && !is<step::Wait>(); }

    /// How long a stimulus or a fault goes on, including the time before it begins. 0 for other
    /// steps.
    Duration lasts() const;

    /// The least and the most time that the step takes if it passes.
    Duration shortest() const;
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

    /// Whether a step gives the plant work.
    bool gives_work() const;

    /// Whether a step expects this monitor to trip.
    bool expects(std::string_view monitor) const;

    /// Throws InputError if the monitor is off, and so cannot be expected to trip.
    void require_on(const std::string& monitor, const Location& where) const;

    /// Throws InputError if a step, an action or a fault cannot come within this `duration`.
    void require_within(Duration duration) const;
};

/// The conditions of a scenario's steps and `always`, and of a run's rules.
std::vector<const Condition*> conditions_of(const Scenario& scenario,
                                            const std::vector<Rule>& rules);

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

/// Why this run's bench cannot carry out a step that is no fault, if it cannot.
std::optional<std::string> why_impossible(const Step& step, const RunSpec& spec);

/// Whether a process node gets a standard input that steps can write to, and not an empty one.
bool takes_input(const RunSpec& spec, std::size_t node);

/// Why this run's bench or plant cannot carry out its scenario, with file and line, if it
/// cannot.
std::optional<std::string> why_skipped(const RunSpec& spec);

}  // namespace liftbench::bench
