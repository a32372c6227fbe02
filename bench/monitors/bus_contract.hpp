#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/run/rig.hpp>

namespace liftbench::bench {

/// `bus-contract`: each ID has one sender, the right length, values in range, and no long gap.
/// It sees frames before any is dropped or delayed, and reports each kind of fault once for each
/// ID, and once more if that was under grace.
class BusContract final : private BusWatcher, private WireWatcher {
public:
    BusContract(Rig& rig, Findings& findings);

    /// Says which messages can miss their periods at this bit rate, if any can.
    const std::optional<std::string>& warning() const { return warning_; }

private:
    struct Reported {
        bool under_grace = false;
        bool outside_grace = false;

        /// Whether it is new, which it then no longer is.
        bool claim(bool grace) {
            return !outside_grace && !std::exchange(grace ? under_grace : outside_grace, true);
        }
    };

    struct Watch {
        std::optional<EndpointIndex> sender;
        Duration longest_gap = never;
        Time deadline = never;
        Frame checked;  ///< the last frame found well formed
        bool heard = false;
        bool timed_at_queue = false;  ///< because a delay disturbs the times on the bus
        Reported wrong_sender;
        Reported wrong_form;
        Reported gap;
    };

    void frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) override;
    void check_frame(EndpointIndex sender, const MessageInfo& message, const Frame& frame);
    void frame_queued(EndpointIndex sender, const Frame& frame) override;
    void delays_over() override;
    void wire_malformed(const MessageInfo& wire, const Frame& value) override;
    void check_form(const MessageInfo& message, const Frame& frame, const std::string& sender);
    std::vector<std::string> set_longest_gaps();
    void follow_clocks();
    void end_gap(const MessageInfo& message, Watch& watch);
    void report_gap(const MessageInfo& message, Watch& watch);
    void sweep();

    Rig& rig_;
    const MessageTable& messages_;
    Findings& findings_;
    std::vector<Watch> watches_;        // by row
    std::vector<std::int32_t> drifts_;  // by node
    std::optional<std::string> warning_;
    sim::Alarm sweep_;
};

}  // namespace liftbench::bench
