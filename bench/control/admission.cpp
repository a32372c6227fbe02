#include <array>
#include <cerrno>
#include <optional>
#include <utility>

#include <control.pb.h>
#include <google/protobuf/io/coded_stream.h>
#include <sys/socket.h>

#include <liftbench/bench/control/admission.hpp>
#include <liftbench/bench/control/connection.hpp>
#include <liftbench/bench/control/requests.hpp>
#include <liftbench/bench/control/token.hpp>

namespace liftbench::bench {
namespace {

/// Beyond this many silent connections, the oldest is closed.
constexpr std::size_t most_silent = 64;

/// The token of the first request, which stays unread. The token is empty if the request is not a
/// Start. Gives nothing while the request is incomplete.
std::optional<std::string> offered_token(const Descriptor& socket) {
    std::array<std::uint8_t, 2 * Connection::most_bytes> bytes{};
    const ssize_t size = recv(socket.get(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
    if (size <= 0) return "";
    google::protobuf::io::CodedInputStream stream{bytes.data(), static_cast<int>(size)};
    std::uint64_t length = 0;
    std::string body;
    if (!stream.ReadVarint64(&length)) return std::nullopt;
    if (length > Connection::most_bytes) return "";
    if (!stream.ReadString(&body, static_cast<int>(length))) return std::nullopt;
    control::Request request;
    return request.ParseFromString(body) ? request.start().token() : "";
}

void turn_away(Descriptor socket) {
    Connection connection{std::move(socket)};
    connection.receive(Duration{0});  // closing with bytes unread would reset the connection
    connection.send(refusal(control::Refusal::SET_UP,
                            "wrong or missing token; connect to the whole address that `liftbench "
                            "serve` printed, or send its token in start")
                        .SerializeAsString());
}

}  // namespace

Descriptor Admission::next(Duration patience) {
    Descriptor newcomer = listener_.accept(patience);
    if (listener_.token().empty()) return newcomer;
    if (newcomer) waiting_.push_back(std::move(newcomer));
    for (Descriptor& socket : waiting_) {
        const std::optional<std::string> token = offered_token(socket);
        if (!token) continue;
        if (same_secret(*token, listener_.token())) return std::move(socket);
        turn_away(std::move(socket));
    }
    waiting_.remove_if([](const Descriptor& socket) { return !socket; });
    if (waiting_.size() > most_silent) waiting_.pop_front();
    return {};
}

}  // namespace liftbench::bench
