#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/scenario/step_runner.hpp>

namespace liftbench::bench {

namespace {

/// A run goes on this long after a last stimulus or fault, so that monitors see what it does.
constexpr Duration settling_time = 1s;

}  // namespace

StepRunner::StepRunner(Rig& rig, RunDriver* driver, OnStep on_step)
    : rig_{rig},
      scenario_{scenario_of(rig.spec())},
      driver_{driver},
      on_step_{std::move(on_step)},
      checks_{rig, scenario_, driver_takes_steps(), [this](Time time) { look_by(time); }},
      own_{.step = scenario_.steps.empty() ? nullptr : scenario_.steps.data()},
      numbered_{scenario_.steps.size()},
      directed_{driver_takes_steps()},
      lasts_its_duration_{driver == nullptr && scenario_.steps.empty() &&
                          rig.spec().duration != never && !rig.spec().has_work() &&
                          !scenario_.gives_work()},
      look_{rig.simulator(), sim::Phase::monitors, [this] { look(); }, source},
      action_{rig.simulator(), sim::Phase::monitors, [this] { next_action(); }, source + 2},
      drive_{rig.simulator(), sim::Phase::monitors, [this] { drive(); }, source + 3} {
    rig.findings().grace().on_change([this] { wake(); });
}

void StepRunner::start(Faults& faults, const BusContract& contract, std::function<void()> on_end) {
    on_end_ = std::move(on_end);
    faults_ = &faults;
    effects_ = std::make_unique<Effects>(rig_, faults);
    checks_.start(faults, contract);
    for (const Fault& fault : scenario_.faults) effects_->apply(fault);
    if (!scenario_.actions.empty()) action_.set_after(scenario_.actions.front().time);
    if (own_.step != nullptr) next_step();
    wake();
    // A driver's first step begins as a scenario's does, before the nodes have had their turn.
    if (directed_) return drive();
    if (driver_ != nullptr) drive_.set(now());
}

void StepRunner::look_by(Time time) {
    if (faults_ != nullptr && !checks_.failure()) look_.set_no_later_than(time);
}

// A step that is begun is judged at the next look, when the rest of the instant has happened.
void StepRunner::look() {
    if (checks_.failure()) return;
    look_by(checks_.probe().follow_plant());
    if (!checks_.judge_always()) return on_end_();
    const bool own_passed = passes(own_);
    const bool taken_passed = !checks_.failure() && passes(taken_);
    if (checks_.failure()) return on_end_();
    if (own_passed) next_step();
    if (taken_passed && directed_) drive();
    const bool had_more = numbered_ > scenario_.steps.size() || driver_takes_steps();
    if (had_more && finished()) on_end_();
}

bool StepRunner::passes(RunningStep& running) {
    if (running.step == nullptr) return false;
    const Checks::Outcome outcome = checks_.judge(running);
    if (outcome == Checks::Outcome::failed) tell(running, StepEvent::State::failed);
    if (outcome != Checks::Outcome::passed) return false;
    tell(running, StepEvent::State::passed);
    running.step = nullptr;
    return true;
}

bool StepRunner::needs_time() {
    const std::optional<Time> last_start = faults_->last_start();
    return now() < settled_ || (last_start && now() < *last_start + settling_time) ||
           effects_->unfinished() != nullptr || effects_->awaits_bus() ||
           faults_->short_of_frames(true) != nullptr || checks_.need_time();
}

void StepRunner::next_step() {
    if (own_.number == scenario_.steps.size()) return on_end_();
    begin(own_, own_.number + 1, scenario_.steps[own_.number]);
}

// Actions go one at a time, so that each is judged and has had its effects before the next of that
// instant.
void StepRunner::next_action() {
    act(scenario_.actions[next_action_++].step);
    if (next_action_ < scenario_.actions.size())
        action_.set_after(scenario_.actions[next_action_].time - clock());
}

void StepRunner::drive() {
    const Time next = driver_->drive(*this);
    drive_.set(next == never || taken_.step != nullptr ? never : now() + (next - clock()));
}

std::size_t StepRunner::take(const Step& step) {
    if (const auto* expect = std::get_if<step::Expect>(&step.action))
        checks_.probe().add(expect->condition);
    begin(taken_, ++numbered_, step);
    return numbered_;
}

// The step is reported as passed before its effects, which tells a replay that the nodes have had
// their turn.
std::size_t StepRunner::act(const Step& step) {
    const RunningStep running{.step = &step, .number = ++numbered_};
    tell(running, StepEvent::State::began);
    tell(running, StepEvent::State::passed);
    acted_.insert(&step);
    apply(step);
    return numbered_;
}

void StepRunner::finish() {
    directed_ = false;
    wake();
}

void StepRunner::fail(const Location& where, std::vector<std::string> seen) {
    directed_ = false;
    checks_.fail_client(where, numbered_ + 1, std::move(seen));
    on_end_();
}

void StepRunner::abandon(const std::string& why) {
    directed_ = false;
    abandoned_ = why;
    rig_.simulator().stop();
}

void StepRunner::begin(RunningStep& running, std::size_t number, const Step& step) {
    running = {.step = &step, .number = number, .began = now()};
    tell(running, StepEvent::State::began);
    apply(step);
}

void StepRunner::apply(const Step& step) {
    checks_.begin(step);
    effects_->apply(step);
    const bool ends = std::holds_alternative<step::End>(step.action) ||
                      std::holds_alternative<step::EndNamed>(step.action);
    if (!ends) settled_ = step.acts() ? now() + settling_time : now();
    if (const auto* set = std::get_if<step::Set>(&step.action))
        settled_ += std::min(set->message->period, longest_run / 1000) * set->message->pages;
    wake();
}

void StepRunner::cut_short(const std::string& why) {
    if (checks_.failure()) return;
    for (const RunningStep* running : {&own_, &taken_}) {
        if (running->step == nullptr || !running->met) continue;
        return abandon(fmt::format("{}: {} while {} still held", place_of(running->step->where),
                                   why, running->step->text));
    }

    const auto cut = [&](const RunningStep& running) {
        checks_.probe().follow_plant();
        checks_.fail_step(running, why + " before this step was done");
        tell(running, StepEvent::State::failed);
    };
    const auto& steps = scenario_.steps;
    if (own_.step != nullptr && own_.step->checks()) return cut(own_);
    if (taken_.step != nullptr && taken_.step->checks()) return cut(taken_);
    if (directed_) return abandon(why + " before the client had finished");

    const auto missed = [&](const Location& where, const std::string& text) {
        abandon(fmt::format("{}: {} before {} came", place_of(where), why, text));
    };
    for (std::size_t next = own_.number; next < steps.size(); ++next) {
        if (!steps[next].is<step::Wait>()) return missed(steps[next].where, steps[next].text);
    }
    if (const Fault* fault = faults_->yet_to_begin()) return missed(fault->where, fault->text);

    const auto shortened = [&](const Location& where, std::string_view text) {
        shortened_ = fmt::format("{}: {} before {} was over", place_of(where), why, text);
    };
    if (const Rule* rule = checks_.rule_about_to_break())
        shortened(rule->text.where, "the \"within\" of this rule");
    if (const Step* step = effects_->unsent()) shortened(step->where, step->text);
    if (const Fault* fault = faults_->short_of_frames(true)) shortened(fault->where, fault->text);
    if (const Effect* effect = effects_->unfinished()) shortened(effect->where(), effect->text);
    if (own_.step != nullptr) shortened(own_.step->where, own_.step->text);
}

std::optional<std::string> StepRunner::step_without_effect() const {
    if (!effects_) return std::nullopt;
    for (const auto& [step, why] : effects_->without_effect()) {
        if (!acted_.contains(step))
            return fmt::format("{}: {}: {}", place_of(step->where), step->text, why);
    }
    return std::nullopt;
}

std::vector<const Step*> StepRunner::actions_without_effect() const {
    std::vector<const Step*> actions;
    if (!effects_) return actions;
    for (const auto& [step, why] : effects_->without_effect()) {
        if (acted_.contains(step)) actions.push_back(step);
    }
    return actions;
}

void StepRunner::tell(const RunningStep& running, StepEvent::State state) const {
    on_step_({clock(), running.number, running.step->where.line, running.step->text, state,
              running.step});
}

}  // namespace liftbench::bench
