// From the IETF drafts "PCAP Capture File Format" and "PCAP Next Generation Capture File Format",
// and the link types of tcpdump.org. libpcap does not write pcapng, nor say of which interface a
// packet is.

#pragma once

#include <cstdint>

namespace liftbench::pcap {

inline constexpr std::uint32_t section_block = 0x0A0D0D0A;
inline constexpr std::uint32_t interface_block = 1;
inline constexpr std::uint32_t old_packet_block = 2;
inline constexpr std::uint32_t simple_packet_block = 3;
inline constexpr std::uint32_t packet_block = 6;
inline constexpr std::uint32_t byte_order_mark = 0x1A2B3C4D;

// An interface's options.
inline constexpr std::uint16_t name_option = 2;
inline constexpr std::uint16_t resolution_option = 9;
inline constexpr std::uint16_t offset_option = 14;

// A packet's option, and its lowest two bits for one that was sent.
inline constexpr std::uint16_t flags_option = 2;
inline constexpr std::uint32_t outbound = 2;

inline constexpr std::uint16_t cooked_link = 113;
inline constexpr std::uint16_t socketcan_link = 227;
inline constexpr std::uint16_t exported_link = 252;
inline constexpr std::uint16_t cooked_2_link = 276;

/// Beside CANFD_BRS and CANFD_ESI. The headers of Linux before 5.14 lack it.
inline constexpr std::uint8_t fd_flag = 4;

}  // namespace liftbench::pcap
