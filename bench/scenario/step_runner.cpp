#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/scenario/step_runner.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

/// A run goes on this long after a last stimulus or fault, so that monitors see what it does.
constexpr Duration settling_time = 1s;

/// A node that has started may take this long, and the grace for a fault, to send a message.
constexpr Duration start_up_time = 3s;

/// An expected trip of `bus-contract` excuses no message that stays away, as this long will show.
constexpr Duration gap_recheck = 200ms;

constexpr Duration asking_period = 1ms;
constexpr Duration patience_period = 100ms;

std::string place_of(const Location& where) {
    return fmt::format("{}:{}", printable(where.file), where.line);
}

}  // namespace

StepRunner::StepRunner(Rig& rig, const Scenario& scenario, Findings& findings, OnStep on_step)
    : rig_{rig},
      scenario_{scenario},
      findings_{findings},
      on_step_{std::move(on_step)},
      probe_{rig, scenario.all_conditions(), [this] { wake(); }},
      stimuli_{rig},
      script_{.done = scenario.steps.empty()},
      numbered_{scenario.steps.size()},
      directed_{scenario.client != nullptr},
      look_{rig.simulator(), sim::Phase::monitors, [this] { look(); }, source},
      // A client that comes in its own time sees only instants that have been judged.
      ask_{rig.simulator(), sim::Phase::monitors, [this] { ask_client(); }, source + 1},
      action_{rig.simulator(), sim::Phase::monitors, [this] { next_action(); }, source + 2},
      visit_{rig.simulator(), sim::Phase::monitors, [this] { visit(); }, source + 3} {
    if (directed_) probe_.watch_all();
    for (const Condition& condition : scenario.always) unjudged_.push_back(&condition);
    findings.grace().on_change([this] {
        last_change_ = now();
        wake();
    });
}

void StepRunner::start(const plant::Crowd& crowd, Faults& faults, const BusContract& contract,
                       std::function<void()> on_end, OnPassenger on_passenger) {
    on_passenger_ = std::move(on_passenger);
    on_end_ = std::move(on_end);
    faults_ = &faults;
    origin_ = now();
    probe_.start(crowd, contract);
    for (const Fault& fault : scenario_.faults) {
        faults.inject(fault);
        note(fault.text, fault.length == never ? never : fault.from + fault.length, &fault);
    }
    if (!scenario_.actions.empty()) action_.set_after(scenario_.actions.front().time);
    if (scenario_.visitor) visit_.set(now());
    if (!script_.done) continue_script();
    wake();
    ask_client();
}

void StepRunner::wake() {
    if (faults_ != nullptr && !failure_) look_.set_no_later_than(now());
}

// A step that is begun is judged at the next look, when the rest of the instant has happened.
void StepRunner::look() {
    if (failure_) return;
    if (last_change_ == now()) probe_.follow_restarts();
    look_.set_no_later_than(probe_.follow_plant());
    if (!check_always()) return;
    const bool script_passed = passes(script_);
    const bool client_passed = !failure_ && passes(client_);
    if (failure_) return on_end_();
    if (script_passed) continue_script();
    if (client_passed) ask_client();
    if ((scenario_.client || numbered_ > scenario_.steps.size()) && finished()) on_end_();
}

bool StepRunner::check_always() {
    for (const Condition& condition : scenario_.always) {
        if (!watching_ && std::ranges::count(unjudged_, &condition) == 0) continue;
        const Truth truth = truth_of(condition);
        if (truth != Truth::unknown) std::erase(unjudged_, &condition);
        if (truth != Truth::no) continue;
        fail_always(condition, "did not hold");
        on_end_();
        return false;
    }
    return true;
}

void StepRunner::fail_always(const Condition& condition, std::string_view how) {
    failure_ = Failure{.where = condition.where(),
                       .time = clock(),
                       .expected = "always " + printable(condition.text()),
                       .seen = probe_.seen(condition),
                       .frames = probe_.evidence(condition.signals())};
    findings_.report("always", fmt::format("{}: {} {}", place_of(condition.where()),
                                           printable(condition.text()), how));
}

bool StepRunner::needs_time() const {
    const std::optional<Time> last_start = faults_->last_start();
    return now() < std::max(settled_, gaps_rechecked_) ||
           (last_start && now() < *last_start + settling_time) ||
           std::ranges::any_of(
               unjudged_,
               [&](const Condition* condition) { return awaits_first_frame(*condition, origin_); });
}

bool StepRunner::awaits_start_up() const {
    return !unjudged_.empty() && clock() < start_up_time + findings_.grace().lag();
}

void StepRunner::conclude() {
    if (failure_ || abandoned_ || unjudged_.empty()) return;
    probe_.follow_plant();
    fail_always(*unjudged_.front(), "could never be judged, for lack of frames");
}

bool StepRunner::passes(Cursor& cursor) {
    if (cursor.done || judge(cursor) != Outcome::passed) return false;
    tell(cursor, StepEvent::State::passed);
    cursor.done = true;
    return true;
}

void StepRunner::continue_script() {
    if (script_.number == scenario_.steps.size()) return on_end_();
    begin(script_, script_.number + 1, scenario_.steps[script_.number]);
}

void StepRunner::ask_client() {
    if (!directed_) return;
    scenario_.client(*this);
    if (directed_ && client_.done) ask_.set_after(asking_period);
}

std::size_t StepRunner::take(const Step& step) {
    if (const auto* expect = std::get_if<step::Expect>(&step.action)) probe_.add(expect->condition);
    begin(client_, ++numbered_, step);
    return numbered_;
}

// One at a time, so that each is judged and has had its effects before the next of that instant.
void StepRunner::next_action() {
    act(scenario_.actions[next_action_++].step);
    if (next_action_ < scenario_.actions.size())
        action_.set(origin_ + scenario_.actions[next_action_].time);
}

void StepRunner::visit() { visit_.set(origin_ + scenario_.visitor(*this)); }

// It has passed before its effects, which tells a replay that the nodes have had their turn.
std::size_t StepRunner::act(const Step& step) {
    const Cursor cursor{.step = &step, .number = ++numbered_};
    tell(cursor, StepEvent::State::began);
    tell(cursor, StepEvent::State::passed);
    apply(step);
    return numbered_;
}

const std::vector<StepRunner::Effect>& StepRunner::effects() {
    std::erase_if(effects_, [&](const Effect& effect) { return effect.over <= clock(); });
    return effects_;
}

void StepRunner::finish() {
    directed_ = false;
    wake();
}

void StepRunner::fail(const Location& where, std::vector<std::string> seen) {
    directed_ = false;
    failure_ = Failure{.where = where,
                       .step = numbered_ + 1,
                       .time = clock(),
                       .expected = "the client's own check to hold",
                       .seen = std::move(seen),
                       .frames = general_evidence()};
    findings_.report("expect", place_of(where) + ": the client's own check failed");
    on_end_();
}

void StepRunner::abandon(const std::string& why) {
    directed_ = false;
    abandoned_ = why;
    rig_.simulator().stop();
}

bool StepRunner::expects(std::string_view monitor) const {
    return trips_claimed_.contains(monitor) || scenario_.expects(monitor);
}

void StepRunner::begin(Cursor& cursor, std::size_t number, const Step& step) {
    cursor = {.step = &step, .number = number, .done = false, .began = now()};
    tell(cursor, StepEvent::State::began);
    apply(step);
}

void StepRunner::apply(const Step& step) {
    std::visit(
        [&]<typename Action>(const Action& action) {
            if constexpr (std::is_same_v<Action, Fault>) {
                faults_->inject(action);
            } else if constexpr (std::is_same_v<Action, step::ExpectViolation>) {
                trips_claimed_.try_emplace(action.monitor);
                findings_.await(action.monitor);
            } else if constexpr (std::is_same_v<Action, step::End>) {
                end(action.begun);
            } else if constexpr (std::is_same_v<Action, step::EndNamed>) {
                end_named(action.text);
            } else if constexpr (std::is_same_v<Action, step::Passenger>) {
                on_passenger_(action);
            } else if constexpr (requires { stimuli_.apply(action); }) {
                stimuli_.apply(action);
            }
        },
        step.action);
    const bool ends = std::holds_alternative<step::End>(step.action) ||
                      std::holds_alternative<step::EndNamed>(step.action);
    if (!ends) settled_ = step.acts() ? now() + settling_time : now();
    note(step.text, step.lasts(), &step);
    wake();
}

void StepRunner::note(std::string_view text, Duration lasts,
                      std::variant<const Step*, const Fault*> begun) {
    if (lasts > Duration{0})
        effects_.push_back({text, lasts == never ? never : clock() + lasts, begun});
}

void StepRunner::end_named(const std::string& text) {
    for (Effect& effect : effects_) {
        if (effect.over <= clock() || lower(effect.text) != text) continue;
        effect.over = clock();
        std::visit([&](const auto* begun) { end(begun); }, effect.begun);
    }
}

void StepRunner::end(const Fault* begun) { faults_->end(*begun); }

void StepRunner::end(const Step* begun) {
    std::visit(
        [&]<typename Action>(const Action& action) {
            if constexpr (std::is_same_v<Action, Fault>) {
                end(&action);
            } else if constexpr (requires { stimuli_.end(action); }) {
                stimuli_.end(action);
            }
        },
        begun->action);
}

StepRunner::Outcome StepRunner::judge(Cursor& cursor) {
    const Step::Action& action = cursor.step->action;
    if (const auto* wait = std::get_if<step::Wait>(&action))
        return until(cursor.began + wait->time, Outcome::passed);
    if (const auto* expect = std::get_if<step::Expect>(&action)) return judge(cursor, *expect);
    if (const auto* expect = std::get_if<step::ExpectViolation>(&action))
        return judge(cursor, *expect);
    return Outcome::passed;
}

StepRunner::Outcome StepRunner::judge(Cursor& cursor, const step::Expect& expect) {
    const Truth truth = truth_of(expect.condition);
    if (truth == Truth::yes) {
        cursor.met = cursor.met.value_or(now());
        return until(*cursor.met + expect.holds, Outcome::passed);
    }
    if (cursor.met) {
        fail_step(cursor,
                  fmt::format("it {} for only {}", truth == Truth::no ? "held" : "was known",
                              format_duration(now() - *cursor.met)));
        return Outcome::failed;
    }
    const bool at_once = expect.within == Duration{0};
    if (at_once && truth == Truth::unknown && awaits_first_frame(expect.condition, cursor.began))
        return until(now() + patience_period, Outcome::failed);
    const Outcome outcome = until(cursor.began + expect.within, Outcome::failed);
    if (outcome == Outcome::failed) {
        const char* const unmet = at_once ? "it was false" : "it did not become true in time";
        fail_step(cursor, truth == Truth::unknown ? "no frame showed it" : unmet);
    }
    return outcome;
}

/// Whether the condition lacks a first frame that may yet come.
bool StepRunner::awaits_first_frame(const Condition& condition, Time since) const {
    const Grace& grace = findings_.grace();
    const bool lacks = std::ranges::any_of(condition.signals(), [&](const Signal& signal) {
        const Probe::Lack lack = probe_.lack(signal);
        return lack == Probe::Lack::first_frame || lack == Probe::Lack::frame_after_restart;
    });
    const Duration patience =
        start_up_time + rig_.spec().building.service.fault_grace + grace.lag();
    return lacks && (now() < since + patience || faults_->restart_awaited());
}

// As a condition may be true already, a monitor may have tripped already; but each trip serves
// only one step.
StepRunner::Outcome StepRunner::judge(const Cursor& cursor, const step::ExpectViolation& expect) {
    const std::size_t trips = findings_.trips(expect.monitor);
    if (std::exchange(trips_claimed_[expect.monitor], trips) < trips) {
        findings_.excuse(expect.monitor);
        if (expect.monitor == "bus-contract") gaps_rechecked_ = now() + gap_recheck;
        return Outcome::passed;
    }
    const Outcome outcome = until(cursor.began + expect.within, Outcome::failed);
    if (outcome == Outcome::failed) fail_step(cursor, "that monitor did not trip");
    return outcome;
}

StepRunner::Outcome StepRunner::until(Time time, Outcome then) {
    if (now() >= time) return then;
    look_.set_no_later_than(time);
    return Outcome::pending;
}

Truth StepRunner::truth_of(const Condition& condition) {
    look_.set_no_later_than(probe_.next_turn(condition));
    return probe_.judge(condition);
}

void StepRunner::cut_short(const std::string& why) {
    if (failure_) return;
    const auto cut = [&](const Cursor& cursor) {
        probe_.follow_plant();
        fail_step(cursor, why + " before this step was done");
    };
    for (const Cursor* cursor : {&script_, &client_}) {
        if (cursor->done || !cursor->met) continue;
        return abandon(fmt::format("{}: {} while {} still held", place_of(cursor->step->where), why,
                                   cursor->step->text));
    }
    const auto& steps = scenario_.steps;
    for (std::size_t number = script_.number; !script_.done && number <= steps.size(); ++number) {
        if (steps[number - 1].checks()) return cut({.step = &steps[number - 1], .number = number});
    }
    if (!client_.done && client_.step->checks()) return cut(client_);
    if (directed_) return abandon(why + " before the client had finished");

    const auto missed = [&](const Location& where, const std::string& text) {
        abandon(fmt::format("{}: {} before {} came", place_of(where), why, text));
    };
    for (std::size_t next = script_.number; next < steps.size(); ++next) {
        if (steps[next].acts()) return missed(steps[next].where, steps[next].text);
    }
    if (const Fault* fault = faults_->yet_to_begin()) missed(fault->where, fault->text);
}

void StepRunner::fail_step(const Cursor& cursor, const std::string& how) {
    const Step& current = *cursor.step;
    failure_ = Failure{.where = current.where,
                       .step = cursor.number,
                       .time = clock(),
                       .expected = current.text,
                       .seen = {how}};
    if (const auto* expect = std::get_if<step::Expect>(&current.action)) {
        for (std::string& line : probe_.seen(expect->condition))
            failure_->seen.push_back(std::move(line));
        failure_->frames = probe_.evidence(expect->condition.signals());
    } else {
        failure_->frames = general_evidence();
    }
    findings_.report("expect", fmt::format("{}: {}: {}", place_of(current.where), current.text,
                                           fmt::join(failure_->seen, "; ")));
    tell(cursor, StepEvent::State::failed);
}

std::vector<std::string> StepRunner::general_evidence() const {
    return probe_.evidence(
        {plant_signal(PlantQuantity::position), plant_signal(PlantQuantity::doors_closed)});
}

void StepRunner::tell(const Cursor& cursor, StepEvent::State state) const {
    on_step_({clock(), cursor.number, cursor.step->where.line, cursor.step->text, state});
}

}  // namespace liftbench::bench
