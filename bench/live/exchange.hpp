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

/// A reply as JSON. It is written out on the server's thread, and only when it can be sent.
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
    /// Beyond so many lines on their way, only violations are added, of which there are few.
    static constexpr std::size_t most_lines = 2000;

    std::optional<State> state;
    std::vector<Traffic> traffic;  ///< with `state`; an ID keeps its place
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
    /// At most so many questions wait for the run.
    static constexpr std::size_t most_questions = 1000;

    /// For the run: gives its news, and takes the oldest question. If the server is here at this
    /// moment, it does neither, and so it never waits.
    std::optional<BrowserRequest> trade(Updates& updates);

    /// For the run, once it is over.
    void give(Updates& updates);

    /// For the server. False if too many wait.
    bool ask(BrowserRequest question);
    Updates take();

private:
    std::mutex mutex_;
    Updates updates_;
    std::deque<BrowserRequest> questions_;
};

}  // namespace liftbench::bench::live
