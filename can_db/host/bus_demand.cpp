#include <algorithm>

#include <liftbench/can_db/host/bus_demand.hpp>

namespace liftbench {

template <typename Visit>
void BusDemand::for_each_later_release(const Sender& sender, Visit visit) const {
    for (Duration at = sender.releases(Duration{1}) * sender.period - sender.jitter; at < horizon_;
         at += sender.period)
        visit(at);
}

void BusDemand::add_up_to(std::size_t count) {
    for (; added_ < count; ++added_) {
        const Sender& sender = senders_[added_];
        at_once_ += sender.releases(Duration{1}) * sender.time;
        for_each_later_release(sender, [&](Duration at) {
            const auto place = std::ranges::lower_bound(releases_, at) - releases_.begin();
            for (auto i = static_cast<std::size_t>(place); i < sums_.size(); i |= i + 1)
                sums_[i] += sender.time;
        });
    }
}

Duration BusDemand::within(Duration window) {
    if (window > horizon_) look_ahead(2 * window);
    Duration claimed = at_once_;
    const auto count = std::ranges::lower_bound(releases_, window) - releases_.begin();
    for (auto i = static_cast<std::size_t>(count); i > 0; i &= i - 1) claimed += sums_[i - 1];
    return claimed;
}

void BusDemand::look_ahead(Duration horizon) {
    horizon_ = horizon;
    releases_.clear();
    for (const Sender& sender : senders_)
        for_each_later_release(sender, [&](Duration at) { releases_.push_back(at); });
    std::ranges::sort(releases_);
    releases_.erase(std::ranges::unique(releases_).begin(), releases_.end());
    sums_.assign(releases_.size(), Duration{0});
    at_once_ = Duration{0};
    add_up_to(std::exchange(added_, 0));
}

}  // namespace liftbench
