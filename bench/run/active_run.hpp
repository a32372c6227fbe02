#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/faults/faults.hpp>
#include <liftbench/bench/monitors/bus_contract.hpp>
#include <liftbench/bench/monitors/node_health.hpp>
#include <liftbench/bench/scenario/step_runner.hpp>

namespace liftbench::bench {

/// What exists only once the scenario's clock has started: the plant's work, faults and monitors.
/// This object stops the simulator when the run is over.
class ActiveRun {
public:
    /// `runner` is null if the run has neither a scenario nor a driver.
    ActiveRun(Rig& rig, StepRunner* runner, bool driven, Faults::OnChange on_fault);

    /// Sets the steps and faults going.
    void begin();

    /// Must be called ten times a second.
    void tick();

    /// The safety monitor `monitor` has halted the plant.
    void halted(const std::string& monitor, const std::string& why);

    NodeHealthRule& health() { return health_; }
    const std::optional<std::string>& warning() const { return contract_.warning(); }

    /// What the run's end has cut short, if anything. Such a run may fail, but not pass.
    std::optional<std::string> why_unfinished() const;

    /// Why a run that would pass has not tested what was asked for, if it has not.
    std::optional<std::string> why_untested() const;

    /// Fills in the plant's part, the faults and the bus.
    void report(Result& result) const;

private:
    struct Ending {
        std::string why;
        Time since;
        Time moved;
    };

    dbc::Raw present_value(const MessageInfo& message, std::size_t signal) const;
    void node_died(const std::string& node);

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
    Plant& plant_;
    Findings& findings_;
    StepRunner* runner_;

    Faults faults_;

    BusContract contract_;
    NodeHealthRule health_;

    bool lingering_ = false;  // all is done, but the run is not settled
    bool out_of_time_ = false;
    std::optional<Ending> ending_;
    std::optional<std::string> work_to_come_;       // when the run was cut short
    std::vector<std::function<void()>> undecided_;  // trips that the client may yet expect
    sim::Alarm time_up_;
};

}  // namespace liftbench::bench
