#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench {

/// A message that a transport protocol has carried.
struct Transfer {
    enum class Protocol : std::uint8_t { bam, rts_cts, isotp };

    Protocol protocol = Protocol::bam;

    /// The channel, the time of the last frame, and the ID. In J1939 that is the ID under which the
    /// message would have gone in one frame. It has no bytes.
    LogFrame head;
    std::size_t length = 0;  ///< as announced
    std::vector<std::uint8_t> data;
    std::size_t frames = 0;        ///< that have brought bytes
    std::size_t frame_length = 0;  ///< of the first frame in ISO-TP
};

/// Puts one protocol's transfers together from the frames of a bus that it only listens to.
class Reassembler {
public:
    struct Listener {
        std::function<void(const Transfer&)> on_whole;
        std::function<void(const Transfer&, std::string_view cause)> on_broken;
    };

    /// The most transfers that may be under way at once.
    static constexpr std::size_t most_open = 1024;

    explicit Reassembler(Listener listener) : listener_{std::move(listener)} {}
    virtual ~Reassembler() = default;

    /// Returns whether the frame is a part of the protocol.
    virtual bool take(const LogFrame& frame) = 0;

    /// The input has ended.
    void end();

protected:
    /// A channel, and what tells transfers apart on it.
    using Key = std::pair<std::string_view, std::uint32_t>;

    /// Begins a transfer of `length` bytes, in place of any other with this key.
    Transfer& begin(Key key, Transfer::Protocol protocol, const LogFrame& frame, FrameId id,
                    std::size_t length);

    /// The transfer that is under way, or null.
    Transfer* find(Key key);

    /// Adds as many of these bytes as are still to come, and passes the transfer on if it is whole.
    void add(Key key, const LogFrame& frame, std::span<const std::uint8_t> bytes);

    /// Gives up the transfer, if there is one.
    void give_up(Key key, std::string_view cause);

private:
    Listener listener_;
    std::map<Key, Transfer> open_;
};

/// SAE J1939-21: broadcasts (BAM) and transfers to one address (RTS/CTS).
std::unique_ptr<Reassembler> j1939_reassembler(Reassembler::Listener listener);

/// ISO 15765-2, on classic CAN and CAN FD, with normal addressing.
std::unique_ptr<Reassembler> isotp_reassembler(Reassembler::Listener listener);

}  // namespace liftbench
