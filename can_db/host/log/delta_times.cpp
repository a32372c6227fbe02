#include <algorithm>

#include <liftbench/can_db/host/log/delta_times.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::size_t stamps_judged = 1000;
constexpr Duration longest_delta = 100'000s;

/// Stamps are compared this far apart, so that disorder between neighbours does not count.
constexpr std::size_t widest_comparison = 8;

}  // namespace

bool DeltaTimes::suspected_after(std::string_view lines) {
    while (!lines.empty() && !settled_) {
        const std::string_view line = lines.substr(0, lines.find('\n'));
        lines.remove_prefix(std::min(lines.size(), line.size() + 1));
        const std::string_view start = trim(line);
        const std::size_t end = start.find(')');
        if (!start.starts_with('(') || end == std::string_view::npos) continue;
        const std::string_view word = trim(start.substr(1, end - 1));
        const std::optional<Time> stamp = to_log_time(word);
        if (!stamp) continue;
        if (*stamp > longest_delta || *stamp < 0s) stamps_.clear();
        stamps_.push_back(*stamp);
        as_td_prints_ = as_td_prints_ && (word.find_first_of(".,") == 3 || *stamp >= 1000s);
        settled_ = *stamp > longest_delta || *stamp < 0s || stamps_.size() == stamps_judged;
    }
    // The output of -td begins at 0, and an excerpt of it still has its digits.
    if (stamps_.size() < 2 || (!as_td_prints_ && stamps_.front() != 0s)) return false;
    const std::size_t apart = std::clamp<std::size_t>(stamps_.size() / 8, 1, widest_comparison);
    std::size_t stalls = 0;
    for (std::size_t i = apart; i < stamps_.size(); ++i) {
        const bool stands = as_td_prints_ && stamps_[i] == stamps_[i - apart] && stamps_[i] > 0s;
        stalls += stands || stamps_[i] < stamps_[i - apart] ? 1 : 0;
    }
    return 4 * stalls >= stamps_.size() - apart;
}

}  // namespace liftbench
