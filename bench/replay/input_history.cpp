#include <algorithm>
#include <ranges>
#include <utility>

#include <liftbench/bench/replay/input_history.hpp>

namespace liftbench::bench::replay {
namespace {

constexpr std::size_t most_changes = 16384;
constexpr std::size_t inputs_shown = 8;

}  // namespace

void InputHistory::add(Time time, const BusFrame& frame) {
    if (latest_.size() == most_changes) latest_.clear();
    if (std::exchange(latest_[frame.bus_id().key()], frame) == frame) return;
    if (changes_.size() == most_changes) changes_.pop_front();
    changes_.push_back({time, frame});
}

std::vector<Input> InputHistory::before(Time time) const {
    std::vector<Input> shown;
    for (const Input& change : changes_ | std::views::reverse) {
        const auto same_id = [&](const Input& each) {
            return each.frame.bus_id() == change.frame.bus_id();
        };
        if (change.time > time || std::ranges::any_of(shown, same_id)) continue;
        shown.insert(shown.begin(), change);
        if (shown.size() == inputs_shown) break;
    }
    return shown;
}

}  // namespace liftbench::bench::replay
