// The parts of an extended ID in SAE J1939.

#pragma once

#include <cstdint>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench::j1939 {

inline constexpr std::uint8_t null_address = 0xFE;
inline constexpr std::uint8_t global_address = 0xFF;

// The groups of the transport protocol: TP.CM and TP.DT.
inline constexpr std::uint32_t connection_group = 0xEC00;
inline constexpr std::uint32_t packet_group = 0xEB00;

/// Whether the last byte of this parameter group's place in an ID is a destination address.
constexpr bool has_destination(std::uint32_t group) { return (group >> 8 & 0xFF) < 240; }

/// The parameter group number, or PGN.
constexpr std::uint32_t group_of(FrameId id) {
    const std::uint32_t group = id.number() >> 8 & 0x3FFFF;
    return has_destination(group) ? group & 0x3FF00 : group;
}

constexpr std::uint8_t source_of(FrameId id) { return static_cast<std::uint8_t>(id.number()); }

constexpr std::uint8_t destination_of(FrameId id) {
    return has_destination(group_of(id)) ? static_cast<std::uint8_t>(id.number() >> 8)
                                         : global_address;
}

/// The ID of the message that a frame of `connection_group` is about, as if its sender sent that
/// in one frame.
constexpr FrameId announced_id(FrameId id, const Payload& command) {
    auto group = static_cast<std::uint32_t>(command[5] | command[6] << 8 | (command[7] & 3) << 16);
    if (has_destination(group)) group = (group & 0x3FF00) | destination_of(id);
    return FrameId::extended((id.number() & 0x1C0000FF) | group << 8);
}

}  // namespace liftbench::j1939
