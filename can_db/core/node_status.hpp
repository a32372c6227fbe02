#pragma once

// NodeStatus: the heartbeat of a node on one of liftbench's platforms, whatever its plant.

#include <array>
#include <cstdint>
#include <string_view>

#include <liftbench/can_db/core/enum_index.hpp>
#include <liftbench/can_db/core/frame.hpp>

namespace liftbench {

enum class NodeState : std::uint8_t { starting, running, bootloader, fault };
enum class ResetCause : std::uint8_t { power, pin, software, watchdog, other };

inline constexpr std::array<std::string_view, 4> node_state_names{"STARTING", "RUNNING",
                                                                  "BOOTLOADER", "FAULT"};
inline constexpr std::array<std::string_view, 5> reset_cause_names{"POWER", "PIN", "SOFTWARE",
                                                                   "WATCHDOG", "OTHER"};

struct NodeStatus {
    NodeState state = NodeState::starting;
    ResetCause reset_cause = ResetCause::power;
    std::uint8_t tx_errors = 0;
    std::uint8_t rx_errors = 0;
    std::uint32_t firmware = 0;

    constexpr bool operator==(const NodeStatus&) const = default;
};

/// The ID of the NodeStatus of the node with this number, from 1 to 255.
constexpr FrameId node_status_id(int number) {
    return FrameId::extended(0x2000U | static_cast<std::uint8_t>(number));
}

constexpr NodeStatus node_status_in(const Frame& frame) {
    const Payload& data = frame.data;
    std::uint32_t firmware = 0;
    for (std::size_t i = 0; i < 4; ++i) firmware |= std::uint32_t{data[4 + i]} << (8 * i);
    return {static_cast<NodeState>(data[0]), static_cast<ResetCause>(data[1]), data[2], data[3],
            firmware};
}

}  // namespace liftbench
