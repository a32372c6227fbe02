#pragma once

#include <algorithm>
#include <vector>

#include <liftbench/can_db/core/bus_frame.hpp>

namespace liftbench::bench {

/// The frames that a fault acts on.
struct IdSet {
    std::vector<BusId> ids;
    bool all = false;

    bool contains(BusId id) const { return all || std::ranges::find(ids, id) != ids.end(); }
};

}  // namespace liftbench::bench
