#pragma once

#include <liftbench/bench/ports/adapter.hpp>
#include <liftbench/bench/ports/link.hpp>

namespace liftbench::bench {

struct RealTimeFigures;

/// Follows the physical port through a run: recovers it from bus-off, and tells frames that the
/// bench lost from those that no board acknowledged.
class AdapterWatch {
public:
    struct Callbacks {
        std::function<void(const std::string& why)> invalid;
        std::function<void()> unacknowledged;
        /// The adapter reports something new, such as "bus-off".
        std::function<void(const std::string& text)> error;
    };

    /// `adapter` is the link's device.
    AdapterWatch(Link& link, Adapter& adapter, Callbacks callbacks);

    /// The scenario's clock starts, and losses count from now.
    void start();

    /// While a board is off or starting, there may be nobody to acknowledge.
    void supervise(Time now, bool boards_up);

    /// If the run has `failed`, this may take a second to see whether the adapter is to blame.
    void finish(bool failed);

    /// Adds the losses that the link does not count, and removes a zero that the adapter cannot
    /// vouch for.
    void correct(RealTimeFigures& figures) const;

private:
    void error_frame(const Frame& frame);
    void report_bus_off();
    void recover(Time now);
    void explain_expired(Time now);
    void report_expired();

    Link& link_;
    Adapter& adapter_;
    Callbacks callbacks_;
    bool started_ = false;
    bool boards_up_ = false;
    Time now_{0};           // of the last supervision
    bool bus_off_ = false;  // since the last supervision
    bool left_the_bus_ = false;
    Time restart_at_ = never;
    std::string last_error_;
    std::uint64_t overruns_ = 0;
    std::uint64_t lost_ = 0;
    std::uint64_t explained_ = 0;  // how many of the link's expired frames are accounted for
    Time expiring_since_ = never;
    Time excused_until_{0};
};

}  // namespace liftbench::bench
