#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <liftbench/bench/scenario/checks.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

namespace {

/// A node that has started may take this long, and the grace for a fault, to send a message.
constexpr Duration start_up_time = 3s;
/// An expected trip of `bus-contract` does not excuse a message that stays away. Waiting this long
/// shows whether one does.
constexpr Duration gap_recheck = 200ms;
constexpr Duration patience_period = 100ms;

/// In real time a program's output is collected every 20 ms, and so may be seen this much late.
constexpr Duration output_lag = 40ms;

/// How long a DBC lets a node take to send each page of a message once.
Duration time_for_a_round(const MessageInfo& message) {
    if (!message.from_dbc || !message.periodic()) return Duration{0};
    const auto pages = static_cast<std::int64_t>(message.pages);
    return message.sending.start_delay +
           std::min(message.period * 3 / 2, longest_run / pages) * pages;
}

const FramePattern* pattern_of(const Step& step) {
    if (const auto* wanted = std::get_if<step::ExpectFrame>(&step.action)) return &wanted->pattern;
    const auto* unwanted = std::get_if<step::ExpectNoFrame>(&step.action);
    return unwanted != nullptr ? &unwanted->pattern : nullptr;
}

std::vector<FramePattern> patterns_of(const Scenario& scenario) {
    std::vector<FramePattern> all;
    for (const Step& each : scenario.steps) {
        const FramePattern* pattern = pattern_of(each);
        if (pattern != nullptr && std::ranges::count(all, pattern->of_id()) == 0)
            all.push_back(pattern->of_id());
    }
    return all;
}

}  // namespace

Checks::Checks(Rig& rig, const Scenario& scenario, bool directed,
               const std::function<void(Time)>& look_by)
    : rig_{rig},
      scenario_{scenario},
      findings_{rig.findings()},
      look_by_{look_by},
      probe_{rig, conditions_of(scenario, rig.spec().rules), [this] { look_by_(now()); }},
      rules_{rig, probe_, look_by},
      frames_{rig, patterns_of(scenario), directed,
              [this] {
                  if (awaits_frames_) look_by_(now());
              }},
      keeps_output_{directed ||
                    std::ranges::any_of(scenario.steps, &Step::is<step::ExpectOutput>)} {
    if (directed) probe_.watch_all();
    for (const Condition& condition : scenario.always) unjudged_.push_back(&condition);
}

void Checks::start(const Faults& faults, const BusContract& contract) {
    faults_ = &faults;
    probe_.start(contract);
    frames_.forget_all();
}

void Checks::node_output(std::string_view node, std::string_view line) {
    if (!keeps_output_) return;
    output_.add(node, line);
    look_by_(now());
}

void Checks::stop_watching() {
    watching_ = false;
    rules_.stop_watching();
}

void Checks::begin(const Step& step) {
    // What nodes print as they start still counts after the first stimuli.
    if (step.is<Fault>() || (step.acts() && rig_.clock() > Time{0})) output_.forget_all();
    awaits_frames_ = awaits_frames_ || pattern_of(step) != nullptr;
    const auto* expected = std::get_if<step::ExpectViolation>(&step.action);
    if (expected == nullptr) return;
    trips_claimed_.try_emplace(expected->monitor);
    findings_.await(expected->monitor);
}

bool Checks::judge_always() {
    rules_.judge();
    for (const Condition& condition : scenario_.always) {
        if (!watching_ && std::ranges::count(unjudged_, &condition) == 0) continue;
        const Truth truth = truth_of(condition);
        if (truth != Truth::unknown) std::erase(unjudged_, &condition);
        if (truth != Truth::no) continue;
        fail_always(condition, "did not hold");
        return false;
    }
    return true;
}

void Checks::conclude() {
    if (failure_) return;
    probe_.follow_plant();
    rules_.conclude();
    if (unjudged_.empty()) return;
    fail_always(*unjudged_.front(), "could never be judged, for lack of frames");
}

bool Checks::need_time() {
    const auto awaits = [&](const Condition* condition) {
        return awaits_first_frame(*condition, now() - rig_.clock());
    };
    return rules_.await_deadline() || now() < gaps_rechecked_ ||
           std::ranges::any_of(unjudged_, awaits) || std::ranges::any_of(rules_.unjudged(), awaits);
}

bool Checks::await_start_up() const {
    return (!unjudged_.empty() || !rules_.unjudged().empty()) &&
           rig_.clock() < start_up_time + findings_.grace().lag();
}

bool Checks::expect(std::string_view monitor) const {
    return trips_claimed_.contains(monitor) || scenario_.expects(monitor);
}

void Checks::fail_always(const Condition& condition, std::string_view how) {
    failure_ = Failure{.where = condition.where(),
                       .time = rig_.clock(),
                       .expected = "always " + printable(condition.text()),
                       .seen = probe_.seen(condition),
                       .frames = probe_.evidence(condition.signals())};
    findings_.report(
        always_monitor, {std::string{how}, printable(condition.text())},
        fmt::format("{}: {} {}", place_of(condition.where()), printable(condition.text()), how));
}

Checks::Outcome Checks::judge(RunningStep& running) {
    const Outcome outcome = std::visit(
        [&](const auto& action) { return this->judge(running, action); }, running.step->action);
    if (outcome == Outcome::passed && !running.step->acts())
        frames_.step_passed(now() > running.began);
    if (outcome != Outcome::pending && running.tester != nullptr) running.tester->end();
    return outcome;
}

Checks::Outcome Checks::fail_at(Time time, const RunningStep& running,
                                const std::function<std::string()>& how) {
    const Outcome outcome = until(time, Outcome::failed);
    if (outcome == Outcome::failed) fail_step(running, how());
    return outcome;
}

Checks::Outcome Checks::judge(RunningStep& running, const step::Wait& wait) {
    return until(running.began + wait.time, Outcome::passed);
}

Checks::Outcome Checks::judge(RunningStep& running, const step::ExpectFrame& expect) {
    if (frames_.claim(expect.pattern)) return Outcome::passed;
    return fail_at(running.began + expect.within, running, [&] {
        return expect.within > Duration{0}
                   ? "no such frame came"
                   : "no such frame came since time last passed; \"within\" would wait for one";
    });
}

Checks::Outcome Checks::judge(RunningStep& running, const step::ExpectNoFrame& expect) {
    running.met = running.began;
    if (const std::optional<std::string> frame = frames_.unwanted(expect.pattern))
        return fail_at(now(), running, [&] { return "such a frame came: " + *frame; });
    return until(running.began + expect.holds, Outcome::passed);
}

Checks::Outcome Checks::judge(RunningStep& running, const step::Uds& uds) {
    if (running.tester == nullptr) {
        const BusIndex bus = uds.address.bus;
        running.tester = &testers_
                              .try_emplace({bus, running.number > scenario_.steps.size()}, rig_,
                                           bus, [this] { look_by_(now()); })
                              .first->second;
        running.tester->begin(uds);
        output_.forget_all();
    }
    const UdsTester& tester = *running.tester;
    if (const auto& answer = tester.answer()) {
        if (uds.reply && fits_reply(*answer, *uds.reply)) return Outcome::passed;
        return fail_at(now(), running,
                       [&] { return "the answer was " + describe_answer(*answer); });
    }
    const Time deadline =
        uds.within ? running.began + *uds.within
                   : std::min(tester.patience_ends(), running.began + step::Uds::longest);
    if (!uds.reply && tester.request_sent() && !tester.heard()) {
        running.met = running.began;
        return until(deadline, Outcome::passed);
    }
    return fail_at(deadline, running, [&] { return tester.trouble(); });
}

Checks::Outcome Checks::judge(RunningStep& running, const step::ExpectOutput& expect) {
    const std::string& node = rig_.spec().bench.nodes[expect.node].name;
    if (output_.claim(node, expect.text)) return Outcome::passed;
    const Duration lag = rig_.spec().realtime ? output_lag : Duration{0};
    return fail_at(running.began + expect.within + lag, running, [&] {
        std::vector<std::string> lines = output_.last_lines(node);
        for (std::string& line : lines) line = quote(line);
        return lines.empty()
                   ? "the node printed no line"
                   : fmt::format("no line held it; the last were {}", fmt::join(lines, ", "));
    });
}

Checks::Outcome Checks::judge(RunningStep& running, const step::Expect& expect) {
    const Truth truth = truth_of(expect.condition);
    if (truth == Truth::yes) {
        running.met = running.met.value_or(now());
        return until(*running.met + expect.holds, Outcome::passed);
    }
    if (running.met) {
        fail_step(running,
                  fmt::format("it {} for only {}", truth == Truth::no ? "held" : "was known",
                              format_duration(now() - *running.met)));
        return Outcome::failed;
    }
    const bool at_once = expect.within == Duration{0};
    if (at_once && truth == Truth::unknown && awaits_first_frame(expect.condition, running.began))
        return until(now() + patience_period, Outcome::failed);
    const Outcome outcome = until(running.began + expect.within, Outcome::failed);
    if (outcome == Outcome::failed) {
        const char* const unmet = at_once ? "it was false" : "it did not become true in time";
        fail_step(running, truth == Truth::unknown ? "no frame showed it" : unmet);
    }
    return outcome;
}

/// Whether the condition lacks a first frame that may yet come.
bool Checks::awaits_first_frame(const Condition& condition, Time since) const {
    const Grace& grace = findings_.grace();
    const Duration patience = start_up_time + rig_.spec().plant->fault_grace() + grace.lag();
    return std::ranges::any_of(condition.signals(), [&](const Signal& signal) {
        const Probe::Lack lack = probe_.lack(signal);
        if (lack != Probe::Lack::first_frame && lack != Probe::Lack::frame_after_restart)
            return false;
        return now() < since + patience + time_for_a_round(*signal.message) ||
               faults_->restart_awaited();
    });
}

// As a condition may be true already, a monitor may have tripped already; but each trip serves
// only one step.
Checks::Outcome Checks::judge(RunningStep& running, const step::ExpectViolation& expect) {
    const std::size_t trips = findings_.trips(expect.monitor);
    if (std::exchange(trips_claimed_[expect.monitor], trips) < trips) {
        findings_.excuse(expect.monitor);
        if (expect.monitor == contract_monitor) gaps_rechecked_ = now() + gap_recheck;
        return Outcome::passed;
    }
    const Outcome outcome = until(running.began + expect.within, Outcome::failed);
    if (outcome == Outcome::failed) fail_step(running, "that monitor did not trip");
    return outcome;
}

Checks::Outcome Checks::until(Time time, Outcome then) {
    if (now() >= time) return then;
    look_by_(time);
    return Outcome::pending;
}

Truth Checks::truth_of(const Condition& condition) {
    look_by_(probe_.next_turn(condition));
    return probe_.judge(condition);
}

void Checks::fail_step(const RunningStep& running, const std::string& how) {
    const Step& current = *running.step;
    failure_ = Failure{.where = current.where,
                       .step = running.number,
                       .time = rig_.clock(),
                       .expected = current.text,
                       .seen = {how}};
    if (const auto* expect = std::get_if<step::Expect>(&current.action)) {
        for (std::string& line : probe_.seen(expect->condition))
            failure_->seen.push_back(std::move(line));
        failure_->frames = probe_.evidence(expect->condition.signals());
    } else if (const FramePattern* pattern = pattern_of(current)) {
        failure_->frames = frames_.last_of_id(*pattern);
    } else if (running.tester != nullptr) {
        failure_->frames = running.tester->frames();
    } else {
        failure_->frames = general_evidence();
    }
    findings_.report(expect_monitor, {"step", current.text},
                     fmt::format("{}: {}: {}", place_of(current.where), current.text,
                                 fmt::join(failure_->seen, "; ")));
}

void Checks::fail_client(const Location& where, std::size_t number, std::vector<std::string> seen) {
    failure_ = Failure{.where = where,
                       .step = number,
                       .time = rig_.clock(),
                       .expected = "the client's own check to hold",
                       .seen = std::move(seen),
                       .frames = general_evidence()};
    findings_.report(expect_monitor, {"client"},
                     place_of(where) + ": the client's own check failed");
}

std::vector<std::string> Checks::general_evidence() const {
    const PlantModel& plant = *rig_.spec().plant;
    std::vector<Signal> signals;
    for (const std::size_t place : plant.key_signals())
        signals.push_back(Signal::of_plant(plant.signals(), place));
    return probe_.evidence(signals);
}

}  // namespace liftbench::bench
