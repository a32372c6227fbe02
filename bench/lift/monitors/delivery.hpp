#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <liftbench/bench/lift/monitors/lift_description.hpp>
#include <liftbench/bench/rig/findings.hpp>
#include <liftbench/plant/people/crowd.hpp>
#include <liftbench/plant/sim/channels/watcher.hpp>

namespace liftbench::bench {

inline constexpr std::string_view delivery_monitor = "all-delivered";

/// `all-delivered`: everyone arrives, at the right landing. This rule also knows when a run is
/// over.
class DeliveryRule final : private plant::LiftListener {
public:
    /// `on_end` is called when the last person has left the lift, or service has stalled.
    /// `may_end_faults` says whether a step, an action or a client may still end a fault.
    DeliveryRule(plant::Lift& lift, const plant::Crowd& crowd, const LiftDescription& description,
                 Findings& findings, std::function<void()> on_end,
                 std::function<bool()> may_end_faults);

    /// The first few passengers who have not finished their trip, in words.
    std::vector<std::string> stranded() const;

    /// Whether nobody waits or rides, and somebody is yet to come.
    bool only_awaits_arrivals() const { return present_ == 0 && !crowd_.yet_to_come().empty(); }

    /// Reports the stranded passengers, if there are any. `why` says why the run ended, and `cause`
    /// says so in one word.
    void report_stranded(const std::string& cause, const std::string& why);

private:
    void check_landing(const plant::PassengerState& person);
    void arrived();
    void left();
    void car_moved() override { follow_hindrances(); }
    bool hindered() const;
    void follow_faults();
    void follow_hindrances();
    void run_stall_clock(Duration left);
    void stalled();

    plant::Lift& lift_;
    const plant::Crowd& crowd_;
    const LiftDescription& description_;
    Findings& findings_;
    std::function<void()> on_end_;
    std::function<bool()> may_end_faults_;
    Duration limit_;
    Duration left_ = never;  // the time left on the stall clock when it was last set
    bool paused_ = false;
    bool endless_ = false;  // a failure without a set end is under way
    sim::Alarm stall_;
    std::size_t present_ = 0;
    sim::Subscription<plant::PassengerState> steps_;
    sim::ChannelWatcher people_;
};

}  // namespace liftbench::bench
