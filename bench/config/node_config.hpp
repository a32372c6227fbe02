#pragma once

#include <string>
#include <vector>

#include <liftbench/bench/spec/spec.hpp>
#include <liftbench/can_db/core/node_status.hpp>

namespace liftbench::bench {

/// What a node's firmware is told through the C ABI, with the lists that this points to. The run
/// must outlive it.
class NodeConfig {
public:
    NodeConfig(const RunSpec& run, const NodeSpec& node);
    NodeConfig(const NodeConfig&) = delete;
    NodeConfig& operator=(const NodeConfig&) = delete;

    LiftbenchConfig& abi() { return abi_; }

private:
    std::vector<LiftbenchController> controllers_;
    std::vector<LiftbenchPeriod> periods_;
    std::vector<LiftbenchBus> buses_;
    LiftbenchConfig abi_;
};

/// What a process node is told: the text of its LIFTBENCH_CONFIG file.
std::string node_config_json(const RunSpec& run, const NodeSpec& node,
                             ResetCause cause = ResetCause::power);

}  // namespace liftbench::bench
