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

Frame to_frame(const can_frame& raw) {
    const canid_t id = without_stray_bits(raw.can_id) & ~CAN_ERR_FLAG;
    Frame frame{FrameId::from_raw(id), std::min<std::uint8_t>(raw.can_dlc, CAN_MAX_DLEN)};
    if (!frame.id.is_remote()) std::copy_n(raw.data, frame.length, frame.data.begin());
    return frame;
}

can_frame to_raw(const Frame& frame) {
    can_frame raw{};
    raw.can_id = frame.id.raw();
    raw.can_dlc = frame.length;
    std::ranges::copy(frame.data, raw.data);
    return raw;
}

/// Where the kernel puts a frame, with its stamp and the count of overflows.
struct Envelope {
    msghdr around(void* raw, std::size_t room) {
        buffer = {raw, room};
        return {.msg_iov = &buffer,
                .msg_iovlen = 1,
                .msg_control = control.data(),
                .msg_controllen = control.size()};
    }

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

void CanSocket::accept_fd() { set_option(socket_.get(), SOL_CAN_RAW, CAN_RAW_FD_FRAMES, 1); }

std::optional<CanSocket::Received> CanSocket::read() {
    can_frame raw{};
    Stamp stamp;
    if (receive(&raw, sizeof raw, stamp) != sizeof raw) return std::nullopt;
    return Received{to_frame(raw), (raw.can_id & CAN_ERR_FLAG) != 0, stamp};
}

bool CanSocket::read_any(LogFrame& frame) {
    canfd_frame raw{};
    Stamp stamp;
    const std::size_t size = receive(&raw, sizeof raw, stamp);
    if (size != CAN_MTU && size != CANFD_MTU) return false;
    frame = {{.fd = size == CANFD_MTU},
             stamp.value_or(std::chrono::system_clock::now()).time_since_epoch()};
    frame.id = FrameId::from_raw((raw.can_id & CAN_ERR_FLAG) != 0
                                     ? raw.can_id & (CAN_ERR_FLAG | CAN_ERR_MASK)
                                     : without_stray_bits(raw.can_id));
    frame.length = std::min<std::uint8_t>(raw.len, frame.fd ? CANFD_MAX_DLEN : CAN_MAX_DLEN);
    frame.switches_bitrate = frame.fd && (raw.flags & CANFD_BRS) != 0;
    frame.error_passive = frame.fd && (raw.flags & CANFD_ESI) != 0;
    std::copy_n(raw.data, frame.bytes().size(), frame.data.begin());
    return true;
}

std::size_t CanSocket::read_batch(std::span<Received, batch_size> frames) {
    std::array<can_frame, batch_size> raw{};
    std::array<Envelope, batch_size> envelopes;
    std::array<mmsghdr, batch_size> headers{};
    for (std::size_t i = 0; i < batch_size; ++i)
        headers[i].msg_hdr = envelopes[i].around(&raw[i], sizeof(can_frame));
    const auto receive_all = [&] {
        return recvmmsg(socket_.get(), headers.data(), batch_size, MSG_DONTWAIT, nullptr);
    };
    int count = receive_all();
    if (worth_reading_again(count < 0)) count = receive_all();
    std::size_t taken = 0;
    for (std::size_t i = 0; std::cmp_less(i, count); ++i) {
        const Stamp stamp = stamp_in(headers[i].msg_hdr);
        if ((headers[i].msg_hdr.msg_flags & MSG_TRUNC) != 0) {
            ++fd_frames_;
        } else if (headers[i].msg_len == sizeof(can_frame)) {
            frames[taken++] = {to_frame(raw[i]), (raw[i].can_id & CAN_ERR_FLAG) != 0, stamp};
        }
    }
    return taken;
}

std::size_t CanSocket::receive(void* raw, std::size_t room, Stamp& stamp) {
    Envelope envelope;
    msghdr header = envelope.around(raw, room);
    ssize_t size = recvmsg(socket_.get(), &header, MSG_DONTWAIT);
    if (worth_reading_again(size < 0)) size = recvmsg(socket_.get(), &header, MSG_DONTWAIT);
    if (size <= 0) return 0;
    stamp = stamp_in(header);
    if ((header.msg_flags & MSG_TRUNC) != 0) {
        ++fd_frames_;
        return 0;
    }
    return static_cast<std::size_t>(size);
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

CanSocket::WriteResult CanSocket::write(const Frame& frame) {
    const can_frame raw = to_raw(frame);
    const bool sent =
        send(socket_.get(), &raw, sizeof raw, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof raw;
    return sent ? WriteResult::written : write_failure();
}

// If a later frame fails, the kernel gives only the count, and the next call meets the cause.
CanSocket::Written CanSocket::write_batch(std::span<const Frame> frames) {
    if (frames.size() == 1) return FrameDevice::write_batch(frames);
    const std::size_t size = std::min(frames.size(), batch_size);
    std::array<can_frame, batch_size> raw{};
    std::array<iovec, batch_size> buffers{};
    std::array<mmsghdr, batch_size> headers{};
    for (std::size_t i = 0; i < size; ++i) {
        raw[i] = to_raw(frames[i]);
        buffers[i] = {&raw[i], sizeof(can_frame)};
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

std::string describe_error_frame(const Frame& frame) {
    constexpr auto classes = std::to_array<std::pair<canid_t, std::string_view>>({
        {CAN_ERR_TX_TIMEOUT, "transmit time-out"},
        {CAN_ERR_LOSTARB, "lost arbitration"},
        {CAN_ERR_CRTL, "controller problem"},
        {CAN_ERR_PROT, "protocol violation"},
        {CAN_ERR_TRX, "transceiver problem"},
        {CAN_ERR_ACK, "no acknowledgement"},
        {CAN_ERR_BUSOFF, "bus-off"},
        {CAN_ERR_BUSERROR, "bus error"},
        {CAN_ERR_RESTARTED, "controller restarted"},
    });
    std::vector<std::string_view> causes;
    for (const auto& [bit, cause] : classes) {
        if ((frame.id.number() & bit) != 0) causes.push_back(cause);
    }
    if (causes.empty()) return fmt::format("error class {:#x}", frame.id.number());
    return fmt::format("{}", fmt::join(causes, ", "));
}

}  // namespace liftbench
