#include <algorithm>

#include <liftbench/bench/monitors/grace.hpp>

namespace liftbench::bench {
namespace {

bool is_failure(const Fault* fault) { return fault->is_failure(); }

bool will_end(const Fault* fault) { return fault->length != never || fault->comes_and_goes(); }

bool names_node(const Fault* fault, std::size_t node) {
    return std::ranges::count(fault->nodes, node) > 0;
}

}  // namespace

void Grace::begin(const Fault& fault) {
    active_.push_back(&fault);
    for (const auto& callback : callbacks_) callback();
}

void Grace::end(const Fault& fault, Duration lingering) {
    active_.erase(std::ranges::find(active_, &fault));
    if (is_failure(&fault)) {
        until_ = clock_() + lingering;
        for (const std::size_t node : fault.nodes) node_until_[node] = *until_;
    }
    for (const auto& callback : callbacks_) callback();
}

bool Grace::held_within(Duration last) const {
    return std::ranges::any_of(active_, is_failure) || (until_ && clock_() - last <= *until_);
}

bool Grace::covers(std::size_t node) const {
    const auto ended = node_until_.find(node);
    return (ended != node_until_.end() && clock_() <= ended->second) ||
           std::ranges::any_of(active_, [&](const Fault* fault) {
               return is_failure(fault) && names_node(fault, node);
           });
}

bool Grace::suffers(std::size_t node, Fault::Kind kind) const {
    return std::ranges::any_of(active_, [&](const Fault* fault) {
        return fault->kind == kind && names_node(fault, node);
    });
}

std::int32_t Grace::clock_drift(std::size_t node) const {
    std::int64_t sum = 0;
    for (const Fault* fault : active_) sum += names_node(fault, node) ? fault->drift_ppm : 0;
    return static_cast<std::int32_t>(
        std::clamp<std::int64_t>(sum, -Fault::most_drift_ppm, Fault::most_drift_ppm));
}

bool Grace::repair_awaited() const {
    return std::ranges::any_of(
        active_, [](const Fault* fault) { return is_failure(fault) && will_end(fault); });
}

const Fault* Grace::endless_failure() const {
    const auto found = std::ranges::find_if(
        active_, [](const Fault* fault) { return is_failure(fault) && !will_end(fault); });
    return found == active_.end() ? nullptr : *found;
}

}  // namespace liftbench::bench
