#pragma once

#include <string_view>
#include <vector>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// Tells from the first stamps of candump's output whether each counts from the frame before.
/// Absolute stamps advance, but for some disorder between neighbours. Deltas do not.
class DeltaTimes {
public:
    /// Takes more whole lines of the log, and says whether its stamps so far look like deltas.
    bool suspected_after(std::string_view lines);

    /// Whether enough has been seen, so that further lines do not matter.
    bool settled() const { return settled_; }

private:
    std::vector<Time> stamps_;
    bool settled_ = false;
    bool as_td_prints_ = true;  // with three digits before the point
};

}  // namespace liftbench
