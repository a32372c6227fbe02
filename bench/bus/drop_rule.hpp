#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/can_db/host/message_table.hpp>
#include <liftbench/plant/sim/random.hpp>

namespace liftbench::bench {

/// Drops each frame that may be dropped with one probability. The first frame of an ID may not
/// be, nor one that follows a dropped frame of its ID.
class DropRule final : public BusRule {
public:
    DropRule(const MessageTable& messages, double percent, std::uint32_t seed);

    Fate fate(EndpointIndex sender, const Frame& frame) override;

private:
    const MessageTable& messages_;
    double probability_;
    sim::RandomStream random_;
    std::vector<std::uint8_t> droppable_;  // by row
    std::unordered_map<std::uint32_t, std::uint8_t> unknown_droppable_;
};

}  // namespace liftbench::bench
