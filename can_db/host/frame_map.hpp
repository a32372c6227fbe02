#pragma once

// A plant's messages inside a user's frames. A frame that holds some is their carrier.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench {

/// One of a plant's messages or wires, with its place in a carrier.
struct MappedMessage {
    FrameId id;
    FrameId carrier;
    std::vector<FieldLink> links;
};

/// The plant's messages, joined by a user's `frames`. Each mapped message takes on the timing of
/// its carrier, and each carrier starts with the initial values of its messages.
MessageSet with_map(const MessageSet& plant, std::vector<MessageInfo> frames,
                    const std::vector<MappedMessage>& map);

/// The bits of the user's signal for a raw value of the field. A number stops at what the signal
/// can hold. A value that is no choice gets bits that are none either, if there are such.
std::uint64_t bits_for(const FieldLink& link, const dbc::Signal& signal, std::int64_t raw);

/// Writes a value of a mapped message into a frame of its carrier.
void pack(const MessageInfo& message, const Frame& value, const MessageInfo& carrier,
          BusFrame& frame);

/// Reads a mapped message from a whole frame of its carrier. Bits that stand for no choice give a
/// value that is out of range, and a field that is not mapped has its initial value.
Frame unpack(const MessageInfo& message, const MessageInfo& carrier, const BusFrame& frame);

/// A frame of the carrier that holds `value`, and is otherwise as `others`. If `value` has the
/// wrong length, so has the frame.
BusFrame on_carrier(const MessageInfo& message, const Frame& value, const MessageInfo& carrier,
                    BusFrame others);

/// The user's signals for a mapped message, or for one field of it: `Dispatch.Target`.
std::string mapped_signals(const MessageSet& set, const MessageInfo& message,
                           std::string_view field = {});

/// The names of a carrier's messages, as a map spells them: `DoorMotor_Front_Left`, `wire.Drive`.
std::vector<std::string> carried_names(const MessageSet& set, const MessageInfo& carrier);

/// The text with the user's signals in brackets after the first mention of each mapped message.
std::string with_mapped_signals(const MessageSet& set, std::string text);

}  // namespace liftbench
