#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace liftbench {

/// What a message of ISO 14229, or of OBD, is.
struct UdsMeaning {
    std::string service;    ///< its name, or its number if it has none
    std::string_view kind;  ///< `request`, `response` or `negative response`
    std::string code;       ///< of a negative response: its name, or its number
};

/// Nothing if the message begins with no known service.
std::optional<UdsMeaning> uds_meaning(std::span<const std::uint8_t> message);

}  // namespace liftbench
