#include <utility>

#include <fmt/format.h>

#include <liftbench/bench/run/active_run.hpp>
#include <liftbench/can_db/host/names.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/text.hpp>

namespace liftbench::bench {
namespace {

/// A run that cannot go on still shows the car coming to rest, and the bus saying so.
constexpr Duration tail_at_rest = 500ms;
constexpr Duration longest_tail = 30s;

const char* const brake_stopped_the_lift = "the emergency brake stopped the lift";

std::vector<plant::Trip> traffic_of(const RunSpec& spec) {
    if (!spec.scenario) return {};
    const std::optional<plant::Traffic>& traffic = spec.scenario->traffic;
    if (!traffic) return {};
    return plant::draw_trips(*traffic, spec.building.layout, spec.seed);
}

}  // namespace

ActiveRun::ActiveRun(Rig& rig, const FailureHints& hints, Findings& findings, StepRunner* runner,
                     Faults::OnChange on_fault)
    : rig_{rig},
      findings_{findings},
      runner_{runner},
      origin_{rig.simulator().now()},
      traffic_{traffic_of(rig.spec())},
      faults_{rig, findings, std::move(on_fault)},
      service_{rig.lift(), findings},
      calls_{rig.lift(), hints, findings,
             [runner] { return runner != nullptr && runner->holds_car_up(); }},
      contract_{rig, findings},
      health_{rig, findings, [this](const std::string& node) { node_died(node); }},
      crowd_{rig.lift(), traffic_.empty() ? rig.spec().trips : traffic_, rig.spec().seed},
      delivery_{rig.lift(),
                crowd_,
                hints,
                findings,
                [this] { service_over(); },
                [this] {
                    return runner_ != nullptr && !runner_->finished() && !expected("all-delivered");
                }},
      serving_{score().total > 0},
      time_up_{rig.simulator(), sim::Phase::monitors, [this] { time_is_up(); },
               StepRunner::source + 1} {
    rig.bus().reset_totals();
}

void ActiveRun::begin() {
    time_up_.set_after(rig_.spec().duration);
    if (runner_ == nullptr) return;
    runner_->start(
        crowd_, faults_, contract_, [this] { end_if_done(); },
        [this](const step::Passenger& passenger) {
            crowd_.add(passenger.from, passenger.to);
            serving_ = serving_ || !rig_.lift().car().braked();
        });
}

bool ActiveRun::expected(std::string_view monitor) const {
    return runner_ != nullptr && runner_->expects(monitor);
}

// A scenario's steps are known from the start, but a client's are not.
bool ActiveRun::may_yet_be_expected(std::string_view monitor) const {
    return runner_ != nullptr && runner_->directed() && !expected(monitor);
}

void ActiveRun::reconsider() {
    for (const auto& decide : std::exchange(undecided_, {})) decide();
}

// After an expected trip the steps go on, but nobody can be delivered any more.
void ActiveRun::braked_by(const std::string& monitor) {
    findings_.end_service();
    if (may_yet_be_expected(monitor))
        return undecided_.push_back([this, monitor] { braked_by(monitor); });
    if (!expected(monitor)) return wind_down(brake_stopped_the_lift);
    findings_.set_strictness("all-delivered", Strictness::warn);
    serving_ = false;
}

void ActiveRun::node_died(const std::string& node) {
    if (may_yet_be_expected("node-health"))
        return undecided_.push_back([this, node] { node_died(node); });
    if (findings_.failed() && !expected("node-health"))
        wind_down(fmt::format("node {} stopped", quote(node)));
}

void ActiveRun::service_over() {
    serving_ = false;
    end_if_done();
}

void ActiveRun::end_if_done() {
    reconsider();
    if (runner_ != nullptr && runner_->failure()) return rig_.simulator().stop();
    lingering_ = !serving_ && (runner_ == nullptr || runner_->finished());
    if (lingering_ && !findings_.failed()) faults_.end_random_outages();
    if (!lingering_ || !is_settled()) return;
    if (rig_.lift().car().braked()) delivery_.report_stranded(brake_stopped_the_lift);
    stop();
}

/// Whether nothing is left to wait for that could turn a pass into a failure.
bool ActiveRun::is_settled() {
    if (findings_.failed()) return true;
    return !awaits_node() && !faults_.restart_awaited() &&
           (runner_ == nullptr || !runner_->needs_time());
}

bool ActiveRun::awaits_node() { return contract_.awaits_node() || health_.awaits_node(); }

void ActiveRun::stop() {
    if (runner_ != nullptr && !findings_.failed()) runner_->conclude();
    rig_.simulator().stop();
}

// Only the wait for a first frame outlasts the duration.
void ActiveRun::time_is_up() {
    out_of_time_ = true;
    if (runner_ != nullptr) runner_->stop_watching();
    end(fmt::format("the run reached its duration of {}", format_duration(rig_.spec().duration)));
}

void ActiveRun::wind_down(const std::string& why) {
    findings_.end_service();
    contract_.end();
    if (!ending_) ending_ = {why, rig_.simulator().now(), rig_.simulator().now()};
}

void ActiveRun::tick() {
    reconsider();
    calls_.tick();
    if (out_of_time_) return end_overtime();
    if (lingering_) end_if_done();
    if (!ending_) return;
    const Time now = rig_.simulator().now();
    if (rig_.lift().car().moving()) ending_->moved = now;
    if (now - ending_->moved >= tail_at_rest || now - ending_->since >= longest_tail)
        end(ending_->why);
}

void ActiveRun::end(const std::string& why) {
    reconsider();
    delivery_.report_stranded(why);
    if (runner_ != nullptr && !findings_.failed()) runner_->cut_short(why);
    if (!findings_.failed() && !ending_) faults_.end_temporary_outages();
    end_overtime();
}

void ActiveRun::end_overtime() {
    const bool awaits_frame = runner_ != nullptr && runner_->awaits_start_up();
    if (findings_.failed() || (!awaits_node() && !awaits_frame)) stop();
}

std::optional<std::string> ActiveRun::why_untested() const {
    if (const MessageInfo* message = contract_.unheard()) {
        return fmt::format("{} never came after its node started, which a fault may explain",
                           name_of(message->id));
    }
    if (const Fault* fault = faults_.never_begun()) {
        return fmt::format("{}:{}: {} was ended before it began", printable(fault->where.file),
                           fault->where.line, fault->text);
    }
    const Fault* fault = faults_.without_target();
    if (fault == nullptr) return std::nullopt;
    return fmt::format("{}:{}: {}: no node of this bench sends such a frame",
                       printable(fault->where.file), fault->where.line, fault->text);
}

// The plant keeps the simulator's time, and a result the scenario's.
void ActiveRun::report(Result& result) const {
    result.passengers = score();
    result.stranded = delivery_.stranded();
    result.faults = faults_.outcomes();
    result.bus = rig_.bus().totals();
    result.buffer = rig_.lift().car().buffer_strike();
    if (result.buffer) result.buffer->time -= origin_;
    result.motor = rig_.lift().car().motor_record();
    if (!result.motor) return;
    for (auto& [held, recovered] : result.motor->holds) {
        held -= origin_;
        if (recovered != never) recovered -= origin_;
    }
}

}  // namespace liftbench::bench
