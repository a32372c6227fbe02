#pragma once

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

}  // namespace liftbench::board
