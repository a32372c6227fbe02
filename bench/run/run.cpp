#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/run/active_run.hpp>
#include <liftbench/bench/run/blank_result.hpp>
#include <liftbench/bench/run/emulation.hpp>
#include <liftbench/bench/run/real_time.hpp>
#include <liftbench/bench/run/run.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

constexpr Duration tick_period = 100ms;
constexpr Duration roll_call_period = 20ms;

class Run final : private BusWatcher, private WireWatcher {
public:
    Run(const RunSpec& spec, std::span<Observer* const> observers)
        : spec_{spec},
          observers_{observers},
          rig_{spec},
          findings_{rig_.simulator(), rig_.channels(), [this] { return clock(); }},
          violations_{rig_.channels(), violation_channel,
                      [this](const auto& violation) { found(violation.value); }},
          hints_{rig_, [this](const std::string& text) { warn(text); }},
          tick_{rig_.simulator(), sim::Phase::monitors, [this] { tick(); }},
          safety_trips_{rig_.channels(), plant::safety_channel,
                        [this](const auto& trip) { tripped(trip.value); }} {
        if (!spec.scenario) return;
        for (const auto& [monitor, strictness] : spec.scenario->monitors)
            findings_.set_strictness(monitor, strictness);
        runner_.emplace(rig_, *spec.scenario, findings_,
                        [this](const StepEvent& event) { tell(&Observer::step, event); });
        if (const std::optional<double> position = spec.scenario->start_position) {
            rig_.wires().rest(*rig_.messages().find(msg::car_position_indicator().wire().id));
            rig_.lift().car().displace(*position);
        }
    }

    Result execute() {
        if (spec_.bench.has(Placement::emulated))
            emulation_ = std::make_unique<Emulation>(rig_, outside_events());
        if (spec_.realtime) real_time_ = std::make_unique<RealTime>(rig_, real_time_callbacks());
        if (interrupted()) return result();
        rig_.report_to(outside_events());
        for (Observer* observer : observers_) observer->powering(rig_);
        for (NodeIndex node = 0; node < rig_.node_count(); ++node)
            rig_.node(node).power_on(ResetCause::power);
        tick_.set_after(tick_period);
        hold_car(real_time_ || emulation_);
        if (real_time_) {
            real_time_->run();
        } else {
            await_boards();
            rig_.simulator().run_until(never);
        }
        Result outcome = result();
        if (active_) tell(&Observer::ended, clock());
        return outcome;
    }

private:
    template <typename... Params, typename... Args>
    void tell(void (Observer::*event)(Params...), const Args&... args) const {
        for (Observer* observer : observers_) (observer->*event)(args...);
    }

    Time clock() { return active_ ? rig_.simulator().now() - active_->origin() : Time{0}; }

    OutsideEvents outside_events() {
        OutsideEvents events{.check_health =
                                 [this] {
                                     if (active_) active_->health().check();
                                 },
                             .wire_silent =
                                 [this](const MessageInfo& wire, Duration after) {
                                     if (active_) active_->health().wire_silent(wire, after);
                                 },
                             .watchdog_bit =
                                 [this](NodeIndex node) {
                                     if (active_) active_->health().watchdog_bit(node);
                                 },
                             .invalidate = [this](const std::string& why) { invalidate(why); },
                             .output =
                                 [this](std::string_view node, std::string_view line) {
                                     tell(&Observer::node_output, clock(), node, line);
                                 },
                             .warn = [this](const std::string& text) { warn(text); }};
        if (!spec_.bench.rest_without_refresh) return events;
        events.motor_rested = [this](const MessageInfo& wire) {
            if (active_) active_->health().motor_rested(wire, WirePort::motor_timeout);
        };
        return events;
    }

    bool boards_heard() { return !emulation_ || emulation_->all_heard(); }

    void await_boards() {
        if (boards_heard()) return start_clock();
        roll_call_.set_after(roll_call_period);
    }

    RealTime::Callbacks real_time_callbacks() {
        return {.events = outside_events(),
                .others_heard = [this] { return boards_heard(); },
                .start = [this] { start_clock(); },
                .pacing = [this](bool on) { tell(&Observer::pacing, on); },
                .waiting = [this](const std::string& text) { tell(&Observer::waiting, text); },
                .interrupted = [this] { return interrupted(); }};
    }

    /// A drive that is up before the other nodes must not take the car from the scenario's start.
    void hold_car(bool held) {
        if (std::exchange(car_held_, held) == held) return;
        rig_.lift().car().force_velocity(held ? std::optional{0.0} : std::nullopt);
    }

    void start_clock() {
        hold_car(false);
        active_ =
            std::make_unique<ActiveRun>(rig_, hints_, findings_, runner_ ? &*runner_ : nullptr,
                                        [this](const Fault& fault, bool active) {
                                            tell(&Observer::fault, clock(), fault, active);
                                        });
        for (Observer* observer : observers_) observer->started(rig_);
        if (const auto& warning = active_->warning()) warn(*warning);
        if (!observers_.empty()) {
            rig_.bus().watch(*this);
            rig_.wires().watch(*this);
            for (const Frame& value : rig_.wires().values()) wire_changed(value);
        }
        if (early_trip_) active_->braked_by(*early_trip_);
        active_->health().check();
        active_->begin();
        if (spec_.script) spec_.script(rig_);
    }

    bool watches(FrameId /*id*/) const override { return frames_wanted_; }
    void frame_ended(EndpointIndex /*sender*/, const Frame& frame, Fate fate) override {
        tell(&Observer::frame, clock(), frame, fate == Fate::delivered);
    }
    void bus_error(const BusError& error) override {
        tell(&Observer::bus_error, clock(), rig_.endpoint_name(error.endpoint), error);
    }
    void wire_changed(const Frame& value) override { tell(&Observer::wire, clock(), value); }

    void tripped(const plant::SafetyTrip& trip) {
        findings_.report(trip.monitor, trip.detail);
        if (active_) return active_->braked_by(trip.monitor);
        early_trip_ = trip.monitor;
    }

    void found(const Violation& violation) {
        if (real_time_ && violation.severity == Severity::error)
            real_time_->punctuality().violation(violation.time);
        if (runner_) runner_->wake();
        if (!violation.omitted) tell(&Observer::violation, violation);
    }

    void warn(const std::string& text) {
        warnings_.push_back(text);
        tell(&Observer::warning, text);
    }

    void invalidate(const std::string& why) {
        if (!invalid_) invalid_ = why;
        rig_.simulator().stop();
    }

    bool interrupted() {
        interrupted_ = interrupted_ || std::ranges::any_of(observers_, &Observer::interrupted);
        return interrupted_;
    }

    void tick() {
        tick_.set_after(tick_period);
        if (interrupted()) rig_.simulator().stop();
        if (!active_) return;
        const plant::ServiceScore score = active_->score();
        tell(&Observer::progress,
             Progress{clock(), score.delivered, score.total, rig_.lift().car().position()});
        active_->tick();
    }

    Result result() {
        Result result = blank_result(spec_);
        result.duration = clock();
        result.violations = findings_.violations();
        result.violations_omitted = findings_.omitted();
        if (active_) active_->report(result);
        if (runner_) result.failure = runner_->failure();
        if (findings_.failed()) hints_.warn_of_idle_motors();
        if (result.bus.overflowed > 0) {
            warn(fmt::format("{} frames found their sender's queue full, and never reached the bus",
                             result.bus.overflowed));
        }
        if (real_time_) {
            result.real_time = real_time_->finish();
            // A library that hangs makes the bench late, and only the library is to blame.
            if (!rig_.library_failed())
                result.reason = real_time_->punctuality().fault().value_or("");
        }
        result.reason = invalid_.value_or(result.reason);
        if (interrupted_) result.reason = "the run was interrupted";
        if (runner_) result.reason = runner_->abandoned().value_or(result.reason);
        result.warnings = warnings_;
        if (result.reason.empty())
            result.verdict = findings_.failed() ? Verdict::fail : Verdict::pass;
        if (const auto why = result.verdict == Verdict::pass && active_ ? active_->why_untested()
                                                                        : std::nullopt) {
            result.verdict = Verdict::skipped;
            result.reason = *why;
        }
        return result;
    }

    const RunSpec& spec_;
    std::span<Observer* const> observers_;
    bool frames_wanted_ = std::ranges::any_of(observers_, &Observer::wants_frames);
    std::vector<std::string> warnings_;
    std::optional<std::string> early_trip_;  // of the safety chain, before the clock started
    std::optional<std::string> invalid_;     // why the bench or the emulator fell short
    bool interrupted_ = false;
    bool car_held_ = false;
    Rig rig_;
    Findings findings_;
    sim::Subscription<Violation> violations_;
    FailureHints hints_;
    std::optional<StepRunner> runner_;
    std::unique_ptr<ActiveRun> active_;
    std::unique_ptr<Emulation> emulation_;
    std::unique_ptr<RealTime> real_time_;
    sim::Alarm tick_;
    sim::Subscription<plant::SafetyTrip> safety_trips_;
    sim::Alarm roll_call_{rig_.simulator(), sim::Phase::monitors, [this] { await_boards(); }};
};

}  // namespace

Result run(const RunSpec& spec, std::span<Observer* const> observers) {
    if (!spec.scenario && spec.trips.empty() && spec.duration == never)
        throw UserError{"a run without passengers needs a duration"};
    if (const std::optional<std::string> why = why_skipped(spec)) {
        Result skipped = blank_result(spec);
        skipped.verdict = Verdict::skipped;
        skipped.reason = *why;
        return skipped;
    }
    return std::make_unique<Run>(spec, observers)->execute();
}

}  // namespace liftbench::bench
