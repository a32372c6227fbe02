#include <liftbench/bench/bus/drop_rule.hpp>

namespace liftbench::bench {
namespace {

/// Past this many unknown IDs the rule forgets them, and each counts as new again.
constexpr std::size_t max_unknown_ids = 65536;

}  // namespace

DropRule::DropRule(const MessageTable& messages, double percent, std::uint32_t seed)
    : messages_{messages},
      probability_{percent / 100},
      random_{seed, "drop"},
      droppable_(messages.network().size()) {}

Fate DropRule::fate(EndpointIndex /*sender*/, const Frame& frame) {
    if (unknown_droppable_.size() > max_unknown_ids) unknown_droppable_.clear();
    const MessageInfo* message = messages_.find_on_network(frame.id);
    std::uint8_t& droppable = message != nullptr ? droppable_[messages_.row(*message)]
                                                 : unknown_droppable_[frame.id.raw()];
    const bool drop = droppable != 0 && random_.chance(probability_);
    droppable = drop ? 0 : 1;
    return drop ? Fate::dropped : Fate::delivered;
}

}  // namespace liftbench::bench
