#pragma once

#include <memory>
#include <string>

#include <liftbench/bench/live/exchange.hpp>
#include <liftbench/bench/live/feed.hpp>

namespace liftbench::bench::live {

/// Serves the page, and a WebSocket for each browser, on a thread of its own. Binary messages are
/// the packets of a Feed, and text messages are the browser's requests and their replies.
class Server {
public:
    /// `listen` is `PORT` or `ADDRESS:PORT`. `exchange` must outlive the server. Throws UserError.
    Server(const std::string& listen, RunSnapshot snapshot, Exchange& exchange);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    /// Gives the browsers up to two seconds to take what is left.
    ~Server();

    /// The page's URL, with the token.
    std::string url() const;
    bool on_loopback() const;

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

}  // namespace liftbench::bench::live
