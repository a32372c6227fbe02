#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include <liftbench/bench/replay/replay.hpp>

namespace liftbench::bench::replay {

/// The latest changes of a node's inputs. A frame that repeats its predecessor explains nothing.
class InputHistory {
public:
    void add(Time time, const BusFrame& frame);

    /// The last change of each of the IDs that changed most recently up to `time`, oldest first.
    std::vector<Input> before(Time time) const;

private:
    std::unordered_map<std::uint64_t, BusFrame> latest_;
    std::deque<Input> changes_;
};

}  // namespace liftbench::bench::replay
