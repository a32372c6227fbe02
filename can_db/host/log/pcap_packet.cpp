#include <algorithm>

#include <linux/can.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include <liftbench/can_db/host/log/binary_log.hpp>
#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/log/pcap_format.hpp>
#include <liftbench/can_db/host/log/pcap_packet.hpp>

namespace liftbench {
namespace {

constexpr std::size_t socketcan_header_bytes = 8;
constexpr std::uint8_t xl_flag = 0x80;
constexpr std::uint16_t xl_protocol = 0x000E;

/// Reads a `can_frame` or a `canfd_frame`.
void read_socketcan(std::string_view bytes, std::endian order, bool fd, LogFrame& frame) {
    const auto raw = number_at<std::uint32_t>(bytes, 0, order);
    const auto length = number_at<std::uint8_t>(bytes, 4);
    const auto flags = number_at<std::uint8_t>(bytes, 5);
    if (length >= xl_flag) throw Unreadable{"CAN XL frames are not supported"};
    if (length > CANFD_MAX_DLEN) throw Unreadable{"it has over 64 bytes"};
    // Older captures have no flag for FD, and may have anything in a classic frame's spare bytes.
    const bool flagged = (flags & ~(CANFD_BRS | CANFD_ESI)) == pcap::fd_flag &&
                         number_at<std::uint16_t>(bytes, 6) == 0;
    frame.fd = fd || flagged || bytes.size() == CANFD_MTU || length > CAN_MAX_DLEN;
    frame.switches_bitrate = frame.fd && (flags & CANFD_BRS) != 0;
    frame.error_passive = frame.fd && (flags & CANFD_ESI) != 0;
    frame.length = length;
    const std::uint32_t number = raw & CAN_EFF_MASK;
    if ((raw & CAN_ERR_FLAG) != 0) {
        frame.id = FrameId::from_raw(CAN_ERR_FLAG | number);
    } else if ((raw & CAN_EFF_FLAG) == 0 && number > CAN_SFF_MASK) {
        throw Unreadable{"its standard ID is above 7FF; the capture may have the wrong byte order"};
    } else {
        frame.id = FrameId::from_raw(frame.fd ? raw & ~CAN_RTR_FLAG : raw);
    }
    if (bytes.size() < socketcan_header_bytes + frame.bytes().size())
        throw Unreadable{"only a part of it was captured"};
    bytes.copy(reinterpret_cast<char*>(frame.data.data()), frame.bytes().size(),
               socketcan_header_bytes);
}

/// Linux's cooked header comes before the frame, which is in the machine's own byte order.
bool read_cooked(std::uint16_t protocol, std::string_view bytes, std::endian order,
                 LogFrame& frame) {
    if (protocol == xl_protocol) throw Unreadable{"CAN XL frames are not supported"};
    if (protocol != ETH_P_CAN && protocol != ETH_P_CANFD) return false;
    read_socketcan(bytes, order, protocol == ETH_P_CANFD, frame);
    return true;
}

/// Wireshark saves a log of another format with tags, one of which names the dissector.
bool read_exported(std::string_view packet, std::endian order, LogFrame& frame) {
    constexpr std::uint16_t dissector_tag = 12;
    std::string_view dissector;
    for (bool more = true; more && packet.size() >= 4;) {
        const auto tag = number_at<std::uint16_t>(packet, 0, std::endian::big);
        const std::string_view value =
            packet.substr(4, number_at<std::uint16_t>(packet, 2, std::endian::big));
        if (tag == dissector_tag) dissector = value.substr(0, value.find('\0'));
        packet.remove_prefix(4 + value.size());
        more = tag != 0;
    }
    if (dissector != "can-hostendian" && dissector != "canfd") return false;
    read_socketcan(packet, order, dissector == "canfd", frame);
    return true;
}

}  // namespace

PacketContent read_packet(std::uint16_t link, std::string_view packet, std::endian order,
                          LogFrame& frame) {
    const auto word_at = [&](std::size_t at) {
        return number_at<std::uint16_t>(packet, at, std::endian::big);
    };
    const auto after = [&](std::size_t header) {
        return packet.substr(std::min(header, packet.size()));
    };
    switch (link) {
    case pcap::socketcan_link:
        read_socketcan(packet, std::endian::big, false, frame);
        return {true};
    case pcap::exported_link: return {read_exported(packet, order, frame)};
    case pcap::cooked_link:
        frame.sent = word_at(0) == PACKET_OUTGOING;
        return {read_cooked(word_at(14), after(16), order, frame)};
    case pcap::cooked_2_link:
        frame.sent = number_at<std::uint8_t>(packet, 10) == PACKET_OUTGOING;
        return {read_cooked(word_at(0), after(20), order, frame),
                number_at<std::uint32_t>(packet, 4, std::endian::big)};
    default: return {};
    }
}

}  // namespace liftbench
