#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace liftbench::board {

/// A bit is one quantum of synchronisation, and the quanta before and after the sample point.
struct BitTiming {
    std::uint32_t prescaler = 0;
    std::uint32_t before = 0;
    std::uint32_t after = 0;
};

/// The bxCAN setting within 0.1% of the rate whose sample point is nearest to CiA's 87.5%.
constexpr std::optional<BitTiming> bit_timing(std::uint32_t clock_hz, std::uint32_t bitrate) {
    std::optional<BitTiming> best;
    std::uint32_t best_miss = 1000;
    const auto distance = [](std::uint32_t a, std::uint32_t b) { return a > b ? a - b : b - a; };
    for (std::uint32_t quanta = 19; quanta >= 8 && bitrate > 0; --quanta) {
        const std::uint32_t quantum_hz = bitrate * quanta;
        const std::uint32_t prescaler = (clock_hz + quantum_hz / 2) / quantum_hz;
        if (prescaler > 1024 || distance(prescaler * quantum_hz, clock_hz) > clock_hz / 1000)
            continue;
        // Two quanta after the sample point leave room to resynchronise by as many.
        const std::uint32_t miss = distance(1000 * (quanta - 2) / quanta, 875);
        if (miss >= best_miss) continue;
        best = BitTiming{prescaler, quanta - 3, 2};
        best_miss = miss;
    }
    return best;
}

/// The clock of the FDCANs in our images for the STM32G474.
inline constexpr std::uint32_t fdcan_clock_hz = 80'000'000;

/// The most that each field of an FDCAN's two timings can be.
inline constexpr BitTiming most_nominal{512, 256, 128};
inline constexpr BitTiming most_data{32, 32, 16};

/// The FDCAN setting within 0.1% of the rate that has the shortest quantum. Its sample point is
/// where Linux puts an adapter's, since all nodes of an FD bus must switch rates at the same
/// moment.
constexpr std::optional<BitTiming> fdcan_timing(std::uint32_t clock_hz, std::uint32_t bitrate,
                                                BitTiming most) {
    const std::uint32_t after_per_mille = bitrate > 800'000 ? 250 : (bitrate > 500'000 ? 200 : 125);
    for (std::uint32_t prescaler = 1; prescaler <= most.prescaler && bitrate > 0; ++prescaler) {
        const std::uint32_t step_hz = prescaler * bitrate;
        const std::uint32_t quanta = (clock_hz + step_hz / 2) / step_hz;
        if (quanta < 5) break;
        const std::uint32_t after = (quanta * after_per_mille + 500) / 1000;
        const std::uint32_t needed_hz = quanta * step_hz;
        const std::uint32_t miss = std::max(needed_hz, clock_hz) - std::min(needed_hz, clock_hz);
        if (miss <= clock_hz / 1000 && quanta - 1 - after <= most.before && after <= most.after)
            return BitTiming{prescaler, quanta - 1 - after, after};
    }
    return std::nullopt;
}

}  // namespace liftbench::board
