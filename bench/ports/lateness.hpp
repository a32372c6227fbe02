#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench::bench {

/// A histogram of how late the instants of a run were. Its memory is fixed, however long the run.
class Lateness {
public:
    void add(Duration lateness) {
        worst_ = std::max(worst_, lateness);
        ++counts_[bucket_of(static_cast<std::uint64_t>(std::max(lateness, Duration{0}).count()))];
        ++total_;
    }

    Duration worst() const { return worst_; }

    /// The lateness that `percent` of the instants did not exceed. The result is never too low, and
    /// at most 1/64 too high.
    Duration percentile(std::uint64_t percent) const {
        const std::uint64_t wanted = (total_ * percent + 99) / 100;
        std::size_t bucket = 0;
        for (std::uint64_t seen = counts_[0]; seen < wanted;) seen += counts_[++bucket];
        return std::min(worst_, Duration{static_cast<Duration::rep>(start_of(bucket + 1) - 1)});
    }

private:
    static constexpr std::size_t steps = 64;  // buckets from one power of two to the next

    static std::size_t bucket_of(std::uint64_t ns) {
        const auto shift = static_cast<std::size_t>(std::bit_width(ns / (2 * steps)));
        return shift * steps + (ns >> shift);
    }

    static std::uint64_t start_of(std::size_t bucket) {
        return bucket < steps ? bucket : (steps + bucket % steps) << (bucket / steps - 1);
    }

    std::array<std::uint64_t, 58 * steps> counts_{};
    std::uint64_t total_ = 0;
    Duration worst_{0};
};

}  // namespace liftbench::bench
