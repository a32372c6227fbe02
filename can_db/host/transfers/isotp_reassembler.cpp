#include <algorithm>

#include <fmt/format.h>

#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench {
namespace {

constexpr std::size_t longest_isotp_transfer = std::size_t{1} << 20;

/// Five times the usual time-out. After it, frames may be those of a later transfer.
constexpr Duration isotp_patience = 5s;
constexpr std::uint8_t flow_wait = 0x31;

class IsoTpReassembler final : public Reassembler {
public:
    using Reassembler::Reassembler;

    bool take(const LogFrame& frame) override {
        if (!frame.is_data() || frame.length < 2) return false;
        const Key key{frame.channel, frame.id.raw()};
        if (frame.data[0] == flow_wait) last_wait_ = frame.time;
        switch (frame.data[0] >> 4) {
        case 0: return take_single(key, frame);
        case 1: return take_first(key, frame);
        case 2: return take_consecutive(key, frame);
        default:
            return frame.data[0] >= 0x30 && frame.data[0] <= 0x32 &&
                   frame.length >= 3;  // flow control
        }
    }

private:
    // In a frame of over 8 bytes, the length has a byte of its own.
    bool take_single(Key key, const LogFrame& frame) {
        const std::size_t header = frame.length > 8 ? 2 : 1;
        const std::size_t length = frame.data[header - 1];
        if (length == 0 || header + length > frame.length || (header == 2 && frame.data[0] != 0))
            return false;
        begin(key, Transfer::Protocol::isotp, frame, frame.id, length);
        add(key, frame, frame.bytes().subspan(header));
        return true;
    }

    // A length of 0 in 12 bits is followed by one of 32 bits.
    bool take_first(Key key, const LogFrame& frame) {
        if (frame.length < 8) return false;
        std::size_t length = (frame.data[0] & 0x0FU) << 8 | frame.data[1];
        const std::size_t header = length == 0 ? 6 : 2;
        for (std::size_t i = 2; i < header; ++i) length = length << 8 | frame.data[i];
        if (header + length <= frame.length) return false;
        begin(key, Transfer::Protocol::isotp, frame, frame.id, length).frame_length = frame.length;
        add(key, frame, frame.bytes().subspan(header));
        if (length > longest_isotp_transfer) give_up(key, "it is over the limit of 1 MiB");
        return true;
    }

    bool take_consecutive(Key key, const LogFrame& frame) {
        Transfer* transfer = find(key);
        if (transfer == nullptr) return false;
        if (frame.timed &&
            frame.time > std::max(transfer->head.time, last_wait_) + isotp_patience) {
            give_up(key, "its next frame is overdue");
            return false;
        }
        const std::size_t number = frame.data[0] & 0x0FU;
        const std::size_t expected = transfer->frames % 16;
        if (number != expected) {
            give_up(key, fmt::format("frame {} comes in place of {}", number, expected));
            return false;
        }
        // Only the last frame may be shorter than the first.
        if (frame.length < transfer->frame_length &&
            transfer->data.size() + frame.length - 1 < transfer->length) {
            give_up(key, fmt::format("frame {} is too short", number));
            return false;
        }
        add(key, frame, frame.bytes().subspan(1));
        return true;
    }

    Time last_wait_ = -latest_log_time;  // when any receiver last told a sender to wait
};

}  // namespace

std::unique_ptr<Reassembler> isotp_reassembler(Reassembler::Listener listener) {
    return std::make_unique<IsoTpReassembler>(std::move(listener));
}

}  // namespace liftbench
