#pragma once

// Carries channels elsewhere, as packets over any link that keeps them whole and in order.
// A value's type must have a default constructor, and be known to Archive.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <liftbench/plant/sim/channels/archive.hpp>
#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::sim {

inline constexpr std::size_t smallest_packet_limit = 32;
inline constexpr std::size_t largest_packed_value = std::size_t{64} << 20;

/// Fills packets with the entries and values of some channels, each packed and transported as its
/// write token chose. It reads in order, so all that is written is kept until it is sent.
class ChannelSender {
public:
    /// `channels` must outlive the sender. Throws Error for a limit below `smallest_packet_limit`
    /// bytes.
    ChannelSender(Channels& channels, std::size_t packet_limit);
    ~ChannelSender();

    /// Sends the channel's entries that are readable as T. Given several types for one channel, it
    /// sends each entry as the nearest to its own. Throws WrongType.
    template <typename T>
    void send(std::string_view channel) {
        add(channel, data_type<T>(), [](Archive& archive, const void* value) {
            T copy = *static_cast<const T*>(value);
            archive(copy);
        });
    }

    /// The next packet: regular data first, then bulk. What does not fit goes on in the next
    /// packet. Nothing if all is sent. Throws ChannelError, and leaves the value out, past
    /// `largest_packed_value` bytes.
    std::optional<Bytes> next_packet();

private:
    using Pack = void (*)(Archive& archive, const void* value);
    void add(std::string_view channel, const DataType& type, Pack pack);

    class State;
    std::unique_ptr<State> state_;
};

/// Makes and writes entries like those of one sender, for as long as both they and it live. They
/// have the same labels and values, but numbers of their own, and allow other entries beside them.
class ChannelReceiver {
public:
    /// `channels` must outlive the receiver, and their callbacks must not destroy the receiver.
    explicit ChannelReceiver(Channels& channels);
    ~ChannelReceiver();

    /// Expects what the sender's `send<T>` sends. Throws WrongType.
    template <typename T>
    void receive(std::string_view channel) {
        add(channel, data_type<T>(), [](Archive& archive) -> std::shared_ptr<const void> {
            const auto value = std::make_shared<T>();
            archive(*value);
            return value;
        });
    }

    /// Takes in one packet. Throws MalformedPacket. A packet that is cut short or out of turn
    /// changes nothing. After one that fails further in, the receiver refuses all others.
    void accept(std::span<const std::uint8_t> packet);

private:
    using Unpack = std::shared_ptr<const void> (*)(Archive& archive);
    void add(std::string_view channel, const DataType& type, Unpack unpack);

    class State;
    std::unique_ptr<State> state_;
};

}  // namespace liftbench::sim
