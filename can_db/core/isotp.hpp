#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>

namespace liftbench {

/// One end of an ISO 15765-2 link on classic CAN, with normal addressing. It pads what it sends to
/// eight bytes, and takes frames with or without padding. Messages have 1 to 4,095 bytes.
class IsoTp {
public:
    using Bytes = std::span<const std::uint8_t>;

    /// The receiver asks for this many frames at a time, which an adapter's queue of ten holds.
    static constexpr std::uint8_t block_size = 8;
    /// A transfer whose peer is silent this long is given up (N_Bs and N_Cr).
    static constexpr Duration patience = 1s;

    /// A longer message than `buffer` holds is refused.
    IsoTp(FrameId own, std::span<std::uint8_t> buffer) : own_{own}, buffer_{buffer} {}

    /// Starts sending a message, in place of any that is being sent. The bytes must stay valid
    /// until they have been sent.
    void send(Bytes message);

    /// Takes a frame from the peer. Returns the message that it completes, if any, in the buffer.
    Bytes receive(const Frame& frame, Time now);

    /// The next frame for the bus, if one is due.
    std::optional<Frame> next_frame(Time now);

    /// Whether frames of the message are yet to be sent.
    bool sending() const { return sending_ != Sending::idle; }

private:
    enum class Sending : std::uint8_t { idle, first, waiting, block };
    enum class Flow : std::uint8_t { go_on, wait, overflow };

    Bytes begin(const Frame& frame, Time now);
    Bytes go_on(const Frame& frame, Time now);
    void follow_flow(const Frame& frame, Time now);
    Frame padded(std::initializer_list<std::size_t> header, Bytes& rest) const;

    FrameId own_;

    std::span<std::uint8_t> buffer_;
    std::size_t expected_ = 0;
    std::size_t received_ = 0;
    std::size_t frames_in_ = 0;
    Time heard_{0};
    std::optional<Flow> flow_due_;

    Sending sending_ = Sending::idle;
    Bytes unsent_;
    std::size_t frames_out_ = 0;
    std::uint8_t left_in_block_ = 0;  // 0: no limit
    Duration separation_{0};
    Time sent_{0};
};

}  // namespace liftbench
