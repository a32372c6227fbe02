#pragma once

#include <liftbench/bench/ports/link.hpp>

namespace liftbench::bench {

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

    AdapterWatch(Link& link, Callbacks callbacks);

    /// The scenario's clock starts, and losses count from now.
    void start();

    /// While a board is off or starting, there may be nobody to acknowledge.
    void supervise(Time now, bool boards_up);
    void finish();

private:
    void error_frame(const Frame& frame);
    void report_expired();

    Link& link_;
    Callbacks callbacks_;
    bool started_ = false;
    bool bus_off_ = false;
    std::string last_error_;
    std::uint64_t overruns_ = 0;
    std::uint64_t explained_ = 0;  // how many of the link's expired frames are accounted for
    Time expiring_since_ = never;
    Time excused_until_{0};
};

}  // namespace liftbench::bench
