#pragma once

#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/monitors/findings.hpp>
#include <liftbench/bench/run/rig.hpp>

namespace liftbench::bench {

/// `bus-contract`: each ID has one sender, the right length, values in range, and no long gap.
/// It sees frames before any is dropped, and reports each kind of fault once for each ID.
class BusContract final : private BusWatcher, private WireWatcher {
public:
    BusContract(Rig& rig, Findings& findings);

    /// Says which messages can miss their periods at this bit rate, if any can.
    const std::optional<std::string>& warning() const { return warning_; }

private:
    struct Watch {
        std::optional<EndpointIndex> sender;
        Duration longest_gap = never;
        Time deadline = never;
        Frame checked;  ///< the last frame found well formed
        bool heard = false;
        bool reported_sender = false;
        bool reported_form = false;
        bool reported_gap = false;
    };

    void frame_ended(EndpointIndex sender, const Frame& frame, Fate fate) override;
    void wire_malformed(const MessageInfo& wire, const Frame& value) override;
    void check_form(const MessageInfo& message, const Frame& frame, const std::string& sender);
    void report_gap(const MessageInfo& message, Watch& watch);
    void sweep();

    Rig& rig_;
    const MessageTable& messages_;
    Findings& findings_;
    std::vector<Watch> watches_;  // by row
    std::optional<std::string> warning_;
    sim::Alarm sweep_;
};

}  // namespace liftbench::bench
