#include "emulator/debug/gdb_link.hpp"

#include <cstring>
#include <numeric>

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::emulator {
namespace {

constexpr char break_request = '\x03';
constexpr std::size_t longest_packet = 0x10000;
constexpr int enabled = 1;

std::string checksum_of(std::string_view packet) {
    return fmt::format("{:02x}", std::accumulate(packet.begin(), packet.end(), 0) & 0xFF);
}

}  // namespace

GdbLink::GdbLink(std::uint16_t port) : listener_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    auto* const general = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (!listener_) throw UserError{fmt::format("--gdb needs a socket: {}", std::strerror(errno))};
    setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
    if (bind(listener_.get(), general, size) != 0 || listen(listener_.get(), 1) != 0 ||
        getsockname(listener_.get(), general, &size) != 0) {
        throw InputError{{"--gdb"},
                         fmt::format("cannot listen on port {}: {}; name another, as in NODE:0",
                                     port, std::strerror(errno))};
    }
    port_ = ntohs(address.sin_port);
}

bool GdbLink::connect() {
    if (!listener_) return connected();
    connection_ = Descriptor{static_cast<int>(
        TEMP_FAILURE_RETRY(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)))};
    listener_ = {};
    setsockopt(connection_.get(), IPPROTO_TCP, TCP_NODELAY, &enabled, sizeof enabled);
    return connected();
}

std::optional<char> GdbLink::next_byte() {
    char byte = 0;
    if (connected() && TEMP_FAILURE_RETRY(read(connection_.get(), &byte, 1)) == 1) return byte;
    close();
    return std::nullopt;
}

std::optional<std::string> GdbLink::receive() {
    std::string packet;
    while (const std::optional<char> byte = next_byte()) {
        if (*byte == '$') {
            packet.clear();
        } else if (*byte != '#') {
            if (packet.size() < longest_packet) packet += *byte;
        } else {
            const char high = next_byte().value_or(0);
            const bool sound = std::string{high, next_byte().value_or(0)} == checksum_of(packet);
            send_bytes(sound ? "+" : "-");
            if (sound) return packet;
        }
    }
    return std::nullopt;
}

void GdbLink::send(std::string_view packet) {
    send_bytes(fmt::format("${}#{}", packet, checksum_of(packet)));
}

void GdbLink::send_bytes(std::string_view bytes) {
    while (connected() && !bytes.empty()) {
        const ssize_t sent =
            TEMP_FAILURE_RETRY(::send(connection_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent <= 0) return close();
        bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
}

bool GdbLink::interrupted() {
    pollfd input{connection_.get(), POLLIN, 0};
    while (connected() && poll(&input, 1, 0) > 0) {
        if (next_byte() == break_request) return true;
    }
    return false;
}

}  // namespace liftbench::emulator
