#include "channel.hpp"

#include <array>
#include <cstring>
#include <stdexcept>

#include <fcntl.h>
#include <poll.h>

namespace liftbench::guest {
namespace {

struct Header {
    Kind kind;
    std::uint32_t size;
};

}  // namespace

Channel::Channel(Descriptor port) : port_(std::move(port)) {
    checked(fcntl(port_.get(), F_SETFL, O_NONBLOCK), "open the channel to the host");
    checked(fcntl(port_.get(), F_SETFD, FD_CLOEXEC), "open the channel to the host");
}

void Channel::send(Kind kind, std::string_view payload) {
    const Header header{kind, static_cast<std::uint32_t>(payload.size())};
    outgoing_.append(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

std::optional<Message> Channel::receive() {
    Header header{};
    if (incoming_.size() < sizeof header) return std::nullopt;
    std::memcpy(&header, incoming_.data(), sizeof header);
    if (incoming_.size() < sizeof header + header.size) return std::nullopt;
    Message message{header.kind, incoming_.substr(sizeof header, header.size)};
    incoming_.erase(0, sizeof header + header.size);
    return message;
}

void Channel::transfer() {
    while (is_sending()) {
        const auto written = write(port_.get(), outgoing_.data(), outgoing_.size());
        if (written == 0 || (written < 0 && errno == EAGAIN)) break;
        outgoing_.erase(0, static_cast<std::size_t>(checked(written, "write to the host")));
        connected_ = true;
    }
    // A port also reads as ended before the host has connected to it.
    while (connected_) {
        std::array<char, 4096> buffer;
        const auto size = read(port_.get(), buffer.data(), buffer.size());
        if (size < 0 && errno == EAGAIN) break;
        if (size == 0) throw std::runtime_error("the host has gone");
        incoming_.append(buffer.data(), static_cast<std::size_t>(checked(size, "read the host")));
    }
}

void Channel::wait_and_transfer() {
    pollfd port{port_.get(), poll_events(), 0};
    checked(poll(&port, 1, -1), "wait for the host");
    transfer();
}

short Channel::poll_events() const { return is_sending() ? POLLIN | POLLOUT : POLLIN; }

}  // namespace liftbench::guest
