#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <fmt/format.h>
#include <sys/random.h>

#include <liftbench/bench/control/token.hpp>
#include <liftbench/bench/live/gate.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::live {
namespace {

/// Whether the Host header names this machine. Any other name could be a stranger's, pointed at
/// this machine. Any port is allowed, for tunnels.
bool is_ours(std::string_view host, std::string_view local_address) {
    const std::size_t port = host.find_last_not_of("0123456789");
    const std::string name =
        lower(port != std::string_view::npos && host[port] == ':' ? host.substr(0, port) : host);
    return name == "localhost" || name == "127.0.0.1" || name == "[::1]" || name == local_address;
}

}  // namespace

std::optional<std::string> why_refused(const Caller& caller, std::string_view token) {
    if (!is_ours(caller.host, caller.local_address))
        return "wrong Host; reach the live view by its IP address, or as localhost";
    if (caller.origin ? *caller.origin != fmt::format("http://{}", caller.host) : caller.websocket)
        return "wrong Origin; only the live view's own page may connect";
    if (caller.needs_token && !same_secret(caller.query, fmt::format("token={}", token)))
        return "wrong or missing token; open the whole URL that `liftbench run --live` printed";
    return std::nullopt;
}

bool MessageRate::allows(std::chrono::steady_clock::time_point now) {
    constexpr auto cost = std::chrono::milliseconds{1000 / messages_a_second};
    full_ = std::max(full_, now) + cost;
    return full_ - now <= message_burst * cost;
}

}  // namespace liftbench::bench::live
