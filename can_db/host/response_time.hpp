#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// A message as the timing analysis sees it.
struct PeriodicMessage {
    FrameId id;
    int length = 0;
    Duration period{};   ///< or `never`, for a message that can only block others
    Duration jitter{};   ///< how late it may be queued
    int per_period = 1;  ///< frames queued in each period
    bool fd = false;
    /// For an FD frame that switches its bit rate, if this is faster.
    std::uint32_t data_bitrate = 0;
};

/// The longest that one frame holds the bus, intermission included.
Duration worst_case_time(const PeriodicMessage& message, std::uint32_t bitrate);

/// Where a response ends: when the bus is free again, or three bits before, when receivers have it.
enum class ResponseEnd : std::uint8_t { intermission, end_of_frame };

/// The worst-case response time of each message, in the order given, or nothing where the bus is
/// so loaded that there is no bound. By Davis, Burns, Bril and Lukkien, "Controller Area Network
/// (CAN) schedulability analysis: Refuted, revisited and revised" (2007): every instance in the
/// busy period is examined, not only the first.
std::vector<std::optional<Duration>> response_times(std::span<const PeriodicMessage> messages,
                                                    std::uint32_t bitrate,
                                                    ResponseEnd end = ResponseEnd::intermission);

/// The share of the bus that the messages take when every frame has its worst-case length.
double worst_case_load(std::span<const PeriodicMessage> messages, std::uint32_t bitrate);

}  // namespace liftbench
