#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/live/view.hpp>

namespace liftbench::bench::live {

/// A reply as JSON. The JSON is written out on the server's thread, and only when it can be sent.
using LazyReply = std::function<std::string()>;

struct BrowserRequest {
    std::uint64_t browser = 0;
    std::string json;
};

struct BrowserReply {
    std::uint64_t browser = 0;
    LazyReply reply;
};

/// What the run has for the server.
struct Updates {
    /// Once this many log lines are waiting, only violations are added, which are few.
    static constexpr std::size_t most_lines = 2000;

    std::optional<State> state;
    std::vector<Traffic> traffic;  ///< updated with `state`; an ID keeps its index
    std::vector<LogLine> log;
    std::vector<BrowserReply> answers;
    std::vector<LazyReply> last_replies;  ///< the run is over, and every browser gets these last

    void add(LogLine line);

    /// Takes all that is in `later`.
    void append(Updates& later);
};

/// The one place where the run's thread and the server's meet.
class Exchange {
public:
    /// At most this many browser requests wait for the run.
    static constexpr std::size_t most_requests = 1000;

    /// Called by the run: hands over its updates, and takes the oldest request. If the server holds
    /// the lock, this does neither, so the run never waits.
    std::optional<BrowserRequest> trade(Updates& updates);

    /// Called by the run once it is over, to hand over its last updates.
    void give(Updates& updates);

    /// Called by the server to queue a request. False if too many are waiting.
    bool ask(BrowserRequest request);
    Updates take();

private:
    std::mutex mutex_;
    Updates updates_;
    std::deque<BrowserRequest> requests_;
};

}  // namespace liftbench::bench::live
