#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/monitors/bus_contract.hpp>
#include <liftbench/bench/monitors/call_service.hpp>
#include <liftbench/bench/monitors/delivery.hpp>
#include <liftbench/bench/monitors/node_health.hpp>
#include <liftbench/bench/monitors/service_rules.hpp>
#include <liftbench/bench/scenario/step_runner.hpp>

namespace liftbench::bench {

/// What exists only once the scenario's clock has started: people, faults and service rules.
/// It stops the simulator when the run is over.
class ActiveRun {
public:
    /// A passenger file has no step runner.
    ActiveRun(Rig& rig, const FailureHints& hints, Findings& findings, StepRunner* runner,
              Faults::OnChange on_fault);

    /// Sets the steps and faults going.
    void begin();

    /// Call it ten times a second.
    void tick();

    /// That monitor of the safety chain has tripped.
    void braked_by(const std::string& monitor);

    Time origin() const { return origin_; }
    plant::ServiceScore score() const { return crowd_.score(); }
    NodeHealthRule& health() { return health_; }
    const std::optional<std::string>& warning() const { return contract_.warning(); }

    /// Why a run that would pass has not tested what was asked for, if it has not.
    std::optional<std::string> why_untested() const;

    /// Fills in the passengers, the faults, the bus and the car.
    void report(Result& result) const;

private:
    struct Ending {
        std::string why;
        Time since;
        Time moved;
    };

    void node_died(const std::string& node);
    void service_over();
    void end_if_done();
    bool is_settled();
    bool awaits_node();
    void stop();
    void wind_down(const std::string& why);
    void time_is_up();
    void end_overtime();
    void end(const std::string& why);
    bool expected(std::string_view monitor) const;
    bool may_yet_be_expected(std::string_view monitor) const;
    void reconsider();

    Rig& rig_;
    Findings& findings_;
    StepRunner* runner_;
    Time origin_;
    std::vector<plant::Trip> traffic_;
    Faults faults_;
    ServiceRules service_;
    CallServiceRule calls_;
    BusContract contract_;
    NodeHealthRule health_;
    plant::Crowd crowd_;
    DeliveryRule delivery_;
    bool serving_;
    bool lingering_ = false;  // all is done, but the run is not settled
    bool out_of_time_ = false;
    std::optional<Ending> ending_;
    std::vector<std::function<void()>> undecided_;  // trips that the client may yet expect
    sim::Alarm time_up_;
};

}  // namespace liftbench::bench
