#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <linux/can/raw.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <liftbench/can_db/host/can_socket.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {
namespace {

/// Several seconds of a busy bus. The default buffer holds under 300 frames.
constexpr int receive_buffer_bytes = 4 << 20;

template <typename Value>
bool set_option(int socket, int level, int name, const Value& value) {
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

Descriptor open_interface(const std::string& interface) {
    const auto failure = [&](std::string_view cause) {
        return UserError{fmt::format("{}: {}", interface, cause)};
    };
    Descriptor result{socket(PF_CAN, SOCK_RAW | SOCK_CLOEXEC, CAN_RAW)};
    if (!result) throw failure(fmt::format("no CAN socket: {}", std::strerror(errno)));

    ifreq request{};
    interface.copy(request.ifr_name, IFNAMSIZ - 1);
    if (ioctl(result.get(), SIOCGIFFLAGS, &request) != 0) {
        throw failure("no such interface; create it with `sudo liftbench up`");
    }
    // Binding to a link that is down succeeds, and then nothing is ever heard.
    if ((request.ifr_flags & IFF_UP) == 0) {
        throw failure(fmt::format("the link is down; run `sudo ip link set {} up`", interface));
    }
    sockaddr_can address{};
    address.can_family = AF_CAN;
    address.can_ifindex = static_cast<int>(if_nametoindex(interface.c_str()));
    if (bind(result.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
        throw failure("not a CAN interface; name one such as vcan0");
    }
    set_option(result.get(), SOL_CAN_RAW, CAN_RAW_ERR_FILTER, can_err_mask_t{CAN_ERR_MASK});
    return result;
}

canid_t without_stray_bits(canid_t id) {
    return (id & (CAN_EFF_FLAG | CAN_ERR_FLAG)) == 0 ? id & (CAN_SFF_MASK | CAN_RTR_FLAG) : id;
}

// A classic frame is laid out as the start of an FD frame.
BusFrame to_frame(const canfd_frame& raw, bool fd) {
    BusFrame frame{.id = FrameId::from_raw(without_stray_bits(raw.can_id) & ~CAN_ERR_FLAG),
                   .length = std::min<std::uint8_t>(raw.len, fd ? CANFD_MAX_DLEN : CAN_MAX_DLEN),
                   .fd = fd,
                   .switches_bitrate = fd && (raw.flags & CANFD_BRS) != 0,
                   .error_passive = fd && (raw.flags & CANFD_ESI) != 0};
    std::copy_n(raw.data, frame.bytes().size(), frame.data.begin());
    return frame;
}

/// Fills in `raw`, and returns how much of it the kernel must get.
std::size_t to_raw(const BusFrame& frame, canfd_frame& raw) {
    raw = {.can_id = frame.id.raw(), .len = frame.length};
    if (frame.switches_bitrate) raw.flags |= CANFD_BRS;
    if (frame.error_passive) raw.flags |= CANFD_ESI;
    std::ranges::copy(frame.data, raw.data);
    return frame.fd ? CANFD_MTU : CAN_MTU;
}

/// Where the kernel puts a frame, with its stamp and the count of overflows.
struct Envelope {
    msghdr header() {
        buffer = {&raw, sizeof raw};
        return {.msg_iov = &buffer,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
    }

    canfd_frame raw{};
    iovec buffer{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(timespec)) +
                                          CMSG_SPACE(sizeof(std::uint32_t))> control{};
};

}  // namespace

bool CanSocket::supported() {
    return static_cast<bool>(Descriptor{socket(PF_CAN, SOCK_RAW | SOCK_CLOEXEC, CAN_RAW)});
}

CanSocket::CanSocket(const std::string& interface) : CanSocket{open_interface(interface)} {}

CanSocket::CanSocket(Descriptor socket) : socket_{std::move(socket)} {
    set_option(socket_.get(), SOL_SOCKET, SO_TIMESTAMPNS, 1);
    set_option(socket_.get(), SOL_SOCKET, SO_RXQ_OVFL, 1);
    if (!set_option(socket_.get(), SOL_SOCKET, SO_RCVBUFFORCE, receive_buffer_bytes)) {
        set_option(socket_.get(), SOL_SOCKET, SO_RCVBUF, receive_buffer_bytes);
    }
}

void CanSocket::accept_types(std::span<const FrameId> ids) {
    constexpr canid_t mask = (CAN_EFF_FLAG | CAN_RTR_FLAG | CAN_EFF_MASK) & ~canid_t{0xFF};
    std::vector<can_filter> filters;
    for (const FrameId id : ids) {
        const canid_t type = id.raw() & mask;
        if (std::ranges::count(filters, type, &can_filter::can_id) == 0) {
            filters.push_back({type, mask});
        }
    }
    setsockopt(socket_.get(), SOL_CAN_RAW, CAN_RAW_FILTER, filters.data(),
               static_cast<socklen_t>(filters.size() * sizeof(can_filter)));
}

void CanSocket::notice_fd() { set_option(socket_.get(), SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1); }

void CanSocket::carry_fd() {
    notice_fd();
    carries_fd_ = true;
}

std::optional<CanSocket::Received> CanSocket::read() { return receive(carries_fd_); }

bool CanSocket::read_any(LogFrame& frame) {
    const std::optional<Received> received = receive(true);
    if (!received) return false;
    frame = {received->frame,
             received->stamp.value_or(std::chrono::system_clock::now()).time_since_epoch()};
    if (received->error_frame) frame.id = FrameId::from_raw(frame.id.number() | CAN_ERR_FLAG);
    return true;
}

std::size_t CanSocket::read_batch(std::span<Received, batch_size> frames) {
    std::array<Envelope, batch_size> envelopes;
    std::array<mmsghdr, batch_size> headers{};
    for (std::size_t i = 0; i < batch_size; ++i) headers[i].msg_hdr = envelopes[i].header();
    const auto receive_all = [&] {
        return recvmmsg(socket_.get(), headers.data(), batch_size, MSG_DONTWAIT, nullptr);
    };
    int count = receive_all();
    if (worth_reading_again(count < 0)) count = receive_all();
    std::size_t taken = 0;
    for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
        if (const auto received = frame_in(headers[i].msg_hdr, headers[i].msg_len, carries_fd_))
            frames[taken++] = *received;
    }
    return taken;
}

std::optional<CanSocket::Received> CanSocket::receive(bool with_fd) {
    Envelope envelope;
    msghdr header = envelope.header();
    ssize_t size = recvmsg(socket_.get(), &header, MSG_DONTWAIT);
    if (worth_reading_again(size < 0)) size = recvmsg(socket_.get(), &header, MSG_DONTWAIT);
    if (size <= 0) return std::nullopt;
    return frame_in(header, static_cast<std::size_t>(size), with_fd);
}

std::optional<CanSocket::Received> CanSocket::frame_in(msghdr& header, std::size_t size,
                                                       bool with_fd) {
    const Stamp stamp = stamp_in(header);
    const bool fd = size == CANFD_MTU;
    if (fd && !with_fd) ++fd_frames_;
    if (fd ? !with_fd : size != CAN_MTU) return std::nullopt;
    const auto& raw = *static_cast<const canfd_frame*>(header.msg_iov->iov_base);
    return Received{to_frame(raw, fd), (raw.can_id & CAN_ERR_FLAG) != 0, stamp};
}

// A link that went down reports it once, ahead of the frames that are still waiting.
bool CanSocket::worth_reading_again(bool failed) {
    gone_ = gone_ || (failed && errno == ENODEV);
    return failed && errno != EAGAIN;
}

CanSocket::Stamp CanSocket::stamp_in(msghdr& header) {
    Stamp stamp;
    for (cmsghdr* c = CMSG_FIRSTHDR(&header); c != nullptr; c = CMSG_NXTHDR(&header, c)) {
        if (c->cmsg_level != SOL_SOCKET) continue;
        if (c->cmsg_type == SO_RXQ_OVFL) std::memcpy(&overflows_, CMSG_DATA(c), sizeof overflows_);
        if (c->cmsg_type != SCM_TIMESTAMPNS) continue;
        timespec time{};
        std::memcpy(&time, CMSG_DATA(c), sizeof time);
        if (time.tv_sec == 0 && time.tv_nsec == 0) continue;
        stamp = std::chrono::system_clock::time_point{std::chrono::seconds{time.tv_sec} +
                                                      std::chrono::nanoseconds{time.tv_nsec}};
    }
    return stamp;
}

CanSocket::WriteResult CanSocket::write(const BusFrame& frame) {
    canfd_frame raw{};
    const std::size_t size = to_raw(frame, raw);
    const bool sent =
        std::cmp_equal(send(socket_.get(), &raw, size, MSG_DONTWAIT | MSG_NOSIGNAL), size);
    return sent ? WriteResult::written : write_failure();
}

// If a later frame fails, the kernel gives only the count, and the next call meets the cause.
CanSocket::Written CanSocket::write_batch(std::span<const BusFrame> frames) {
    if (frames.size() == 1) return FrameDevice::write_batch(frames);
    const std::size_t size = std::min(frames.size(), batch_size);
    std::array<canfd_frame, batch_size> raw{};
    std::array<iovec, batch_size> buffers{};
    std::array<mmsghdr, batch_size> headers{};
    for (std::size_t i = 0; i < size; ++i) {
        buffers[i] = {&raw[i], to_raw(frames[i], raw[i])};
        headers[i].msg_hdr = {.msg_iov = &buffers[i], .msg_iovlen = 1};
    }
    const int count = sendmmsg(socket_.get(), headers.data(), static_cast<unsigned>(size),
                               MSG_DONTWAIT | MSG_NOSIGNAL);
    return count > 0 ? Written{static_cast<std::size_t>(count)} : Written{0, write_failure()};
}

CanSocket::WriteResult CanSocket::write_failure() {
    gone_ = gone_ || errno == ENXIO || errno == ENODEV;
    const bool full = errno == ENOBUFS || errno == EAGAIN || errno == EINTR;
    return full ? WriteResult::queue_full : WriteResult::link_down;
}

}  // namespace liftbench
