#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/plant/sim/combined.hpp>

namespace liftbench::sim {
namespace {

constexpr double no_event = std::numeric_limits<double>::infinity();

/// The curve `p`, with time counted from `t`.
Polynomial shifted(const Polynomial& p, double t) {
    if (t == 0) return p;
    return {{p(t), p.derivative()(t), p.c[2] + 3 * p.c[3] * t, p.c[3]}};
}

Polynomial difference(const Polynomial& a, const Polynomial& b) {
    return {{a.c[0] - b.c[0], a.c[1] - b.c[1], a.c[2] - b.c[2], a.c[3] - b.c[3]}};
}

bool positive_from_now(const Polynomial& p) {
    const auto* const first = std::ranges::find_if(p.c, [](double c) { return c != 0; });
    return first != p.c.end() && *first > 0;
}

/// The first time after 0 at which `p` turns positive.
double next_rise(Polynomial p) {
    if (std::isinf(p.c[0])) return no_event;
    // A term that cannot matter in any run would put the bounds of the roots out of range.
    const double largest = std::max({std::abs(p.c[0]), std::abs(p.c[1]), std::abs(p.c[2])});
    if (std::abs(p.c[3]) < 1e-60 * largest) p.c[3] = 0;
    if (p.c[2] == 0 && p.c[3] == 0) return p.c[0] < 0 && p.c[1] > 0 ? -p.c[0] / p.c[1] : no_event;

    const std::vector<double> roots = p.roots();
    const double far_off = p.c[3] != 0 ? p.c[3] : p.c[2];
    bool positive = positive_from_now(p);
    for (std::size_t i = 0; i < roots.size(); ++i) {
        if (roots[i] <= 0) continue;
        const double beyond = i + 1 < roots.size() ? p((roots[i] + roots[i + 1]) / 2) : far_off;
        if (!positive && beyond > 0) return roots[i];
        positive = beyond > 0;
    }
    return no_event;
}

}  // namespace

Combined::Combined(Coupled& parent, const std::string& name)
    : Atomic{parent, name}, tick_{now()}, next_tick_{now()} {}

double Combined::time() const { return seconds(now()) - (acting_ ? early_ : 0); }

double Combined::age() const { return acting_ ? 0 : seconds(now() - tick_) + early_; }

void Combined::require_own_event(const std::string& what) const {
    if (acting_ || !started_) return;
    throw BadModel{"model " + name() + " had " + what +
                   " changed from outside; send to an input, and change it in receive()"};
}

Duration Combined::time_advance() const { return next_tick_ == never ? never : next_tick_ - now(); }

// State events act here rather than in internal(), so that what they send arrives in this round.
void Combined::output() {
    acting_ = true;
    if (!std::exchange(started_, true)) {
        for (StateEvent* event : state_events_) event->beyond_ = event->excess().c[0] > 0;
        plan();
    }
    for (int done = 0; next_tick_ == now(); done = 1) {
        count(done, 0);  // the agenda counts the first
        advance(next_in_);
        early_ = seconds(now() - tick_) - (next_in_ - early_);
        tick_ = now();
        if (next_event_ != nullptr) {
            next_event_->fire(next_in_ > 0);
        } else {
            next_step_->step();
        }
        plan();
    }
    acting_ = false;
}

void Combined::external(Duration /*elapsed*/) {
    advance(age());
    tick_ = now();
    early_ = 0;
    acting_ = true;
    for (StateEvent* event : state_events_) event->repeats_ = 0;
    for (Variable* variable : variables_) {
        for (const Segment& segment : variable->input.values()) {
            variable->set_path(shifted(segment.polynomial, seconds(now() - segment.start)));
            variable->reset(variable->value());
        }
    }
    receive();
    plan();
    acting_ = false;
}

void Combined::advance(double interval) {
    for (Variable* variable : variables_) variable->path_ = shifted(variable->path_, interval);
    for (StateEvent* event : state_events_) {
        if (event->beyond_ && event->excess().c[0] < 0) event->beyond_ = false;
    }
}

void Combined::plan() {
    derive();
    next_in_ = no_event;
    next_event_ = nullptr;
    for (StateEvent* event : state_events_) {
        if (const double in = event->seconds_to_fire(); in < next_in_) {
            next_in_ = in;
            next_event_ = event;
        }
    }
    for (Variable* variable : variables_) {
        variable->publish();
        if (const double in = variable->seconds_to_step(); in < next_in_) {
            next_in_ = in;
            next_event_ = nullptr;
            next_step_ = variable;
        }
    }
    const Duration wait = after(Time{0}, std::max(0.0, next_in_ - early_));
    next_tick_ = wait >= never - tick_ ? never : tick_ + wait;
}

Variable::Variable(Combined& owner, std::string name, double value)
    : input{owner}, output{owner}, owner_{owner}, name_{std::move(name)}, level_{value} {
    set_path({{value}});
    owner.variables_.push_back(this);
}

Variable::Variable(Combined& owner, std::string name, double value, double quantum)
    : Variable{owner, std::move(name), value} {
    if (!(quantum > 0) || std::isinf(quantum)) {
        owner.variables_.pop_back();
        throw BadModel{title() + " has a quantum of " + std::to_string(quantum) +
                       "; it must be finite and above 0"};
    }
    quantum_ = quantum;
}

std::string Variable::title() const { return "variable " + name_ + " of model " + owner_.name(); }

double Variable::level() const { return quantum_ > 0 ? level_ : value(); }

Polynomial Variable::path() const { return shifted(path_, owner_.age()); }

void Variable::set_derivative(const Polynomial& derivative) {
    const auto& c = derivative.c;
    if (c[3] != 0) {
        throw BadModel{title() +
                       " was given a cubic derivative; give the variable that it comes "
                       "from a quantum, and use its level"};
    }
    set_path({{path_.c[0], c[0], c[1] / 2, c[2] / 3}});
}

void Variable::set_path(const Polynomial& path) {
    owner_.require_own_event(name_);
    if (!std::ranges::all_of(path.c, [](double c) { return std::isfinite(c); })) {
        throw BadModel{title() + " has a " + (std::isfinite(path.c[0]) ? "derivative" : "value") +
                       " that is not a finite number, at " + std::to_string(owner_.time()) + " s"};
    }
    changed_ = changed_ || (quantum_ == 0 && path.c != path_.c);
    path_ = path;
}

void Variable::reset(double value) {
    set_path({{value, path_.c[1], path_.c[2], path_.c[3]}});
    changed_ = changed_ || (quantum_ > 0 && value != level_);
    level_ = value;
    for (StateEvent* event : owner_.state_events_) {
        if (&event->variable_ == this || event->varying_ == this) event->note_jump();
    }
}

double Variable::seconds_to_step() const {
    if (quantum_ == 0) return no_event;
    const Polynomial above = difference(path_, {{level_ + quantum_}});
    const Polynomial below = difference({{level_ - quantum_}}, path_);
    if (above.c[0] >= 0 || below.c[0] >= 0) return 0;
    return std::min(next_rise(above), next_rise(below));
}

void Variable::step() {
    level_ += std::copysign(quantum_, path_.c[0] - level_);
    path_.c[0] = level_;
    changed_ = true;
}

void Variable::publish() {
    if (!std::exchange(changed_, false)) return;
    output.send(
        {owner_.now(), quantum_ > 0 ? Polynomial{{level_}} : shifted(path_, owner_.early_)});
}

StateEvent::StateEvent(Variable& variable, Crossing direction, double threshold,
                       std::function<void()> action)
    : variable_{variable}, direction_{direction}, action_{std::move(action)} {
    set_threshold(threshold);
    variable.owner_.state_events_.push_back(this);
}

StateEvent::StateEvent(Variable& variable, Crossing direction, const Variable& threshold,
                       std::function<void()> action)
    : variable_{variable}, direction_{direction}, action_{std::move(action)} {
    set_threshold(threshold);
    variable.owner_.state_events_.push_back(this);
}

void StateEvent::set_threshold(double threshold) {
    variable_.owner_.require_own_event("a threshold");
    if (std::isnan(threshold)) {
        throw BadModel{variable_.title() + " was given a threshold that is not a number"};
    }
    const bool jumped = varying_ != nullptr || threshold != constant_;
    constant_ = threshold;
    varying_ = nullptr;
    if (jumped) note_jump();
}

void StateEvent::set_threshold(const Variable& threshold) {
    variable_.owner_.require_own_event("a threshold");
    if (&threshold.owner_ != &variable_.owner_) {
        throw BadModel{variable_.title() + " cannot have " + threshold.title() +
                       " as a threshold; connect that to a variable of its own model"};
    }
    if (std::exchange(varying_, &threshold) != &threshold) note_jump();
}

Polynomial StateEvent::excess() const {
    const Polynomial& value = variable_.path_;
    const Polynomial threshold = varying_ != nullptr ? varying_->path_ : Polynomial{{constant_}};
    Polynomial p = direction_ == Crossing::rising ? difference(value, threshold)
                                                  : difference(threshold, value);
    // Rounding must not decide on which side a variable is that has just met its threshold.
    constexpr double blur = 4 * std::numeric_limits<double>::epsilon();
    if (std::abs(p.c[0]) <= blur * std::abs(value.c[0])) p.c[0] = 0;
    return p;
}

void StateEvent::note_jump() {
    if (excess().c[0] <= 0) beyond_ = false;
}

double StateEvent::seconds_to_fire() {
    const Polynomial p = excess();
    if (!positive_from_now(p)) {
        beyond_ = false;
    } else if (!beyond_) {
        return 0;
    }
    return next_rise(p);
}

void StateEvent::fire(bool at_root) {
    // Stopped any later, a bouncing ball's speed would underflow, and the ball fall through.
    constexpr int most_repeats = 32;
    const Time now = variable_.owner_.now();
    repeats_ = std::exchange(fired_at_, now) == now ? repeats_ + 1 : 1;
    if (repeats_ >= most_repeats) {
        throw EndlessEvents{variable_.title() + " passes its threshold without end at " +
                            std::to_string(seconds(now)) + " s; give the model a state of rest"};
    }
    if (at_root) variable_.path_.c[0] = varying_ != nullptr ? varying_->path_.c[0] : constant_;
    beyond_ = true;
    // The variable has passed, so turning back at once passes the other way.
    for (StateEvent* other : variable_.owner_.state_events_) {
        if (&other->variable_ == &variable_ && other->direction_ != direction_) other->note_jump();
    }
    action_();
}

}  // namespace liftbench::sim
