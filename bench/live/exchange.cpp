#include <utility>

#include <liftbench/bench/live/exchange.hpp>

namespace liftbench::bench::live {

void Updates::add(LogLine line) {
    if (log.size() < most_lines || line.kind <= LogLine::Kind::mild_violation)
        log.push_back(std::move(line));
}

void Updates::append(Updates& later) {
    if (later.state) {
        state = std::move(later.state);
        traffic = std::move(later.traffic);
    }
    for (LogLine& line : later.log) add(std::move(line));
    for (BrowserReply& answer : later.answers) answers.push_back(std::move(answer));
    for (LazyReply& reply : later.last_replies) last_replies.push_back(std::move(reply));
    later = {};
}

std::optional<BrowserRequest> Exchange::trade(Updates& updates) {
    const std::unique_lock lock{mutex_, std::try_to_lock};
    if (!lock) return std::nullopt;
    updates_.append(updates);
    if (requests_.empty()) return std::nullopt;
    BrowserRequest oldest = std::move(requests_.front());
    requests_.pop_front();
    return oldest;
}

void Exchange::give(Updates& updates) {
    const std::lock_guard lock{mutex_};
    updates_.append(updates);
}

bool Exchange::ask(BrowserRequest request) {
    const std::lock_guard lock{mutex_};
    if (requests_.size() == most_requests) return false;
    requests_.push_back(std::move(request));
    return true;
}

Updates Exchange::take() {
    const std::lock_guard lock{mutex_};
    return std::exchange(updates_, {});
}

}  // namespace liftbench::bench::live
