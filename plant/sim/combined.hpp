#pragma once

// Models with both continuous and discrete state: the DEV&DESS formalism (Praehofer), built as an
// atomic DEVS model. Every event is scheduled at a root of a polynomial; nothing is polled.

#include <functional>
#include <string>
#include <vector>

#include <liftbench/plant/sim/devs.hpp>
#include <liftbench/plant/sim/polynomial.hpp>

namespace liftbench::sim {

class StateEvent;
class Variable;

/// Derive from it, with Variables, StateEvents, ports and any discrete state as members. Those may
/// be changed in the constructor, `derive`, `receive` and a state event's action, and nowhere else:
/// from outside, send to an input.
///
/// The model keeps its own time to a fraction of a nanosecond. The simulator sees each event at
/// the next whole nanosecond, but that rounding does not add up from one event to the next.
class Combined : public Atomic {
public:
    /// The time in seconds. During one of the model's own events, it is that event's exact time.
    double time() const;

protected:
    Combined(Coupled& parent, const std::string& name);

private:
    friend class StateEvent;
    friend class Variable;

    /// Sets the variables' derivatives. It is called at the start, and after each state event,
    /// input and step of a quantised variable.
    virtual void derive() = 0;

    /// Acts on the values that the inputs have.
    virtual void receive() {}

    Duration time_advance() const final;
    void output() final;
    void internal() final {}
    void external(Duration elapsed) final;
    void confluent() final { external(Duration{0}); }

    /// Seconds from where the paths start to the present.
    double age() const;
    void require_own_event(const std::string& what) const;
    void advance(double interval);
    void plan();

    std::vector<Variable*> variables_;
    std::vector<StateEvent*> state_events_;
    bool started_ = false;
    bool acting_ = false;

    // The paths start `early_` seconds before `tick_`.
    Time tick_;
    double early_ = 0;

    double next_in_ = 0;
    Time next_tick_;
    Variable* next_step_ = nullptr;
    StateEvent* next_event_ = nullptr;
};

/// A continuous state: an integrator whose value follows a polynomial from one event to the next.
/// A value or derivative that is not finite is a BadModel.
class Variable {
public:
    /// Exact, for a model whose derivatives are polynomials in time.
    Variable(Combined& owner, std::string name, double value);

    /// Quantised, for derivatives that depend on the variable: compute them from `level`. The
    /// error is proportional to the quantum, which must be above 0, and the work to its inverse.
    Variable(Combined& owner, std::string name, double value, double quantum);

    double value() const { return path().c[0]; }

    /// The value as of its last step or reset. It steps when the value is a whole quantum away; a
    /// new derivative keeps what is left of that quantum. Without a quantum it is the value.
    double level() const;

    /// The value until the next event, in seconds from now.
    Polynomial path() const;

    /// The derivative is 0 at first, and holds until it is set again. A polynomial is in seconds
    /// from now, and at most quadratic: another variable's `path`, say, once that has its own
    /// derivative.
    void set_derivative(double derivative) { set_derivative(Polynomial{{derivative}}); }
    void set_derivative(const Polynomial& derivative);

    /// Jumps to `value`, with a whole quantum to go.
    void reset(double value);

    /// Connecting this port makes the variable a continuous input, which follows each segment that
    /// arrives.
    Input<Segment> input;

    /// A continuous output: each new path, or each new level if there is a quantum.
    Output<Segment> output;

private:
    friend class Combined;
    friend class StateEvent;

    std::string title() const;
    void set_path(const Polynomial& path);
    double seconds_to_step() const;
    void step();
    void publish();

    Combined& owner_;
    std::string name_;
    double quantum_ = 0;
    Polynomial path_;
    double level_;
    bool changed_ = true;
};

/// Calls an action when a variable passes a threshold in one direction, by moving or by a jump of
/// either. Touching it is not passing, nor is starting beyond it; starting on it, or being reset to
/// it, and moving on is. Events at the same time go in the order of their construction.
///
/// A time event is a state event on a variable that has the derivative 1 and is reset to 0.
class StateEvent {
public:
    /// An infinite threshold is never reached.
    StateEvent(Variable& variable, Crossing direction, double threshold,
               std::function<void()> action);

    /// A threshold that varies in time is another variable of the same model.
    StateEvent(Variable& variable, Crossing direction, const Variable& threshold,
               std::function<void()> action);

    StateEvent(const StateEvent&) = delete;
    StateEvent& operator=(const StateEvent&) = delete;

    void set_threshold(double threshold);
    void set_threshold(const Variable& threshold);

private:
    friend class Combined;
    friend class Variable;

    /// How far the variable is beyond the threshold, in seconds from now.
    Polynomial excess() const;
    void note_jump();
    double seconds_to_fire();
    void fire(bool at_root);

    Variable& variable_;
    Crossing direction_;
    double constant_ = 0;
    const Variable* varying_ = nullptr;
    std::function<void()> action_;
    bool beyond_ = false;
    Time fired_at_ = never;
    int repeats_ = 0;
};

}  // namespace liftbench::sim
