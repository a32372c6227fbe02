#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// The bus time that periodic senders claim within a window that begins when all are due at once.
/// A query takes logarithmic time, however many different periods there are.
class BusDemand {
public:
    struct Sender {
        Duration period{};
        Duration jitter{};
        Duration time{};  ///< on the bus in each period

        /// How many of its periods can begin within the window.
        std::int64_t releases(Duration window) const {
            return (window + jitter + period - Duration{1}) / period;
        }
    };

    /// Together the senders must leave the bus some time. None counts until it is added.
    explicit BusDemand(std::vector<Sender> senders) : senders_{std::move(senders)} {}

    /// From now on the first `count` senders count.
    void add_up_to(std::size_t count);

    /// `window` must be above 0.
    Duration within(Duration window);

private:
    template <typename Visit>
    void for_each_later_release(const Sender& sender, Visit visit) const;
    void look_ahead(Duration horizon);

    std::vector<Sender> senders_;
    std::size_t added_ = 0;
    Duration at_once_{0};
    Duration horizon_{0};
    std::vector<Duration> releases_;  // of all senders, after 0 and before the horizon, in order
    std::vector<Duration> sums_;      // a Fenwick tree of the time claimed at each of `releases_`
};

}  // namespace liftbench
