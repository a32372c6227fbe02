// The frames are as Linux's net/can/j1939/transport.c has them.

#include <algorithm>

#include <fmt/format.h>

#include <liftbench/can_db/host/j1939.hpp>
#include <liftbench/can_db/host/transfers/transfer.hpp>

namespace liftbench {
namespace {

constexpr std::uint8_t request_to_send = 0x10;
constexpr std::uint8_t clear_to_send = 0x11;
constexpr std::uint8_t broadcast = 0x20;
constexpr std::uint8_t abort_transfer = 0xFF;

constexpr std::size_t packet_bytes = 7;

/// The longest of the protocol's time-outs. After it, packets may be those of a later transfer.
constexpr Duration j1939_patience = 1250ms;

class J1939Reassembler final : public Reassembler {
public:
    using Reassembler::Reassembler;

    bool take(const LogFrame& frame) override {
        if (!frame.is_data() || !frame.id.is_extended() || frame.length == 0) return false;
        const std::uint32_t group = j1939::group_of(frame.id);
        if (group != j1939::connection_group && group != j1939::packet_group) return false;
        const std::uint32_t source = j1939::source_of(frame.id);
        const std::uint32_t destination = j1939::destination_of(frame.id);
        const Key own{frame.channel, source << 8 | destination};
        const Key peers{frame.channel, destination << 8 | source};
        for (const Key& key : {own, peers}) {
            const Transfer* open = find(key);
            if (open != nullptr && frame.timed && frame.time > open->head.time + j1939_patience)
                give_up(key, "its next frame is overdue");
        }
        if (group == j1939::packet_group) {
            take_packet(own, frame);
        } else if (frame.length >= 8) {
            take_command(own, peers, frame);
        }
        return true;
    }

private:
    void take_command(Key own, Key peers, const LogFrame& frame) {
        const auto& bytes = frame.data;
        const FrameId id = j1939::announced_id(frame.id, frame.classic().data);
        const auto is_about = [&](Key key) {
            const Transfer* open = find(key);
            return open != nullptr && j1939::group_of(open->head.id) == j1939::group_of(id);
        };
        if (bytes[0] == broadcast || bytes[0] == request_to_send) {
            const auto length = static_cast<std::size_t>(bytes[1] | bytes[2] << 8);
            begin(own,
                  bytes[0] == broadcast ? Transfer::Protocol::bam : Transfer::Protocol::rts_cts,
                  frame, id, length);
            if (length == 0 || bytes[3] != (length + packet_bytes - 1) / packet_bytes)
                give_up(own, fmt::format("{} packets are announced", bytes[3]));
        } else if (bytes[0] == clear_to_send && is_about(peers)) {
            find(peers)->head.time = frame.time;
        } else if (bytes[0] == clear_to_send) {
            give_up(peers, "its receiver asks for another message");
        } else if (bytes[0] == abort_transfer) {
            for (const Key& key : {own, peers}) {
                if (is_about(key))
                    give_up(key, fmt::format("it is aborted, with reason {}", bytes[1]));
            }
        }
    }

    // A receiver may ask for packets again, so one to an address may go back, or wait for a gap to
    // be filled. A broadcast may only repeat its last packet.
    void take_packet(Key key, const LogFrame& frame) {
        Transfer* transfer = find(key);
        if (transfer == nullptr) return;
        const std::size_t number = frame.data[0];
        const std::size_t expected = transfer->data.size() / packet_bytes + 1;
        const bool may_repeat = transfer->protocol == Transfer::Protocol::rts_cts;
        if (may_repeat && number > expected) {
            transfer->head.time = frame.time;
            return;
        }
        if (number == 0 || number > expected || (!may_repeat && number + 1 < expected))
            return give_up(key, fmt::format("packet {} comes in place of {}", number, expected));
        const std::size_t start = (number - 1) * packet_bytes;
        const std::size_t size = std::min(packet_bytes, transfer->length - start);
        if (frame.length <= size)
            return give_up(key, fmt::format("packet {} is too short", number));
        const auto bytes = frame.bytes().subspan(1, size);
        if (number == expected) return add(key, frame, bytes);
        std::ranges::copy(bytes, std::span{transfer->data}.subspan(start).begin());
        transfer->head.time = frame.time;
    }
};

}  // namespace

std::unique_ptr<Reassembler> j1939_reassembler(Reassembler::Listener listener) {
    return std::make_unique<J1939Reassembler>(std::move(listener));
}

}  // namespace liftbench
