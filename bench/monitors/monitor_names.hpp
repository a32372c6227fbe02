#pragma once

#include <array>
#include <string_view>

namespace liftbench::bench {

inline constexpr auto safety_monitors = std::to_array<std::string_view>(
    {"hoistway-limit", "brake-commanded", "overspeed", "door-open-off-landing", "moving-door-open",
     "moving-overloaded", "reversal-ignored", "drive-sequence"});

inline constexpr auto service_monitors = std::to_array<std::string_view>(
    {"all-delivered", "node-health", "stop-without-call", "open-without-call", "lantern",
     "indicator", "call-lamp", "use-fast", "nudge-after-reversal", "levelling", "bus-contract",
     "call-served"});

}  // namespace liftbench::bench
