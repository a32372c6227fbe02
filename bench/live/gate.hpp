#pragma once

// Who may use the live view, and how much.

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace liftbench::bench::live {

inline constexpr std::size_t most_browsers = 8;
inline constexpr std::size_t most_connections = 64;
inline constexpr std::size_t most_message_bytes = 16 << 10;

/// A browser may send this many messages at once, and may leave this many replies unread.
inline constexpr int message_burst = 100;
inline constexpr int messages_a_second = 50;

/// An HTTP request, as far as it decides who is asking.
struct Caller {
    std::string_view host;
    std::optional<std::string_view> origin;
    std::string_view query;
    std::string_view local_address;  ///< the address that the request came to, as in a URL
    bool needs_token = true;
    bool websocket = false;
};

/// Why the caller is refused, or nothing if it is let in.
std::optional<std::string> why_refused(const Caller& caller, std::string_view token);

/// A token bucket for one browser's messages.
class MessageRate {
public:
    bool allows(std::chrono::steady_clock::time_point now);

private:
    std::chrono::steady_clock::time_point full_;  // when the bucket will be full
};

}  // namespace liftbench::bench::live
