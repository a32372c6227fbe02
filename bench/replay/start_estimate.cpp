#include <algorithm>
#include <functional>

#include <liftbench/bench/replay/recorded_event.hpp>
#include <liftbench/bench/replay/start_estimate.hpp>

namespace liftbench::bench::replay {

void StartEstimate::first_output(Time earliest, Time latest) {
    if (latest_ != never) return;
    earliest_ = earliest == earliest_event ? earliest_event : std::max(earliest, powered_);
    latest_ = std::max(latest, earliest_);
}

// After a longer wait it could not be told which period a frame belongs to.
void StartEstimate::periodic_frame(Time earliest, Time latest, Duration period) {
    constexpr std::size_t most_frames = 4096;
    if (latest - earliest >= period / 2 || periodic_frames_.size() == most_frames) return;
    periodic_frames_.insert(
        std::ranges::upper_bound(periodic_frames_, period, std::greater{}, &PeriodicFrame::period),
        {latest, period});
}

// A frame is never early, so the one that has waited least tells most.
Time StartEstimate::estimate() const {
    Time start = latest_;
    for (const auto& [time, period] : periodic_frames_) {
        const Duration sooner = ((start - time) % period + period) % period;
        if (sooner < period / 2 && start - sooner >= earliest_) start -= sooner;
    }
    return start;
}

}  // namespace liftbench::bench::replay
