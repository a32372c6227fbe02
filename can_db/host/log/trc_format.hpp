// What the reader and the writer of "PEAK CAN TRC File Format" share.

#pragma once

#include <array>
#include <chrono>
#include <string_view>

namespace liftbench::trc {

/// $STARTTIME counts days from this one, in local time.
inline constexpr std::chrono::sys_days first_day = std::chrono::year{1899} / 12 / 30;

/// The types of FD frames, by BRS + 2 * ESI.
inline constexpr std::array<std::string_view, 4> fd_types{"FD", "FB", "FE", "BI"};

}  // namespace liftbench::trc
