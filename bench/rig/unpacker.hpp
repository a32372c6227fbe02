#pragma once

#include <span>
#include <vector>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/rig/sealed_frames.hpp>

namespace liftbench::bench {

class Rig;

/// Reads the plant's messages out of each carrier that ends on the bus, once for all who want them.
/// Like a careful receiver, it rejects a frame whose length or checksum is wrong, or whose counter
/// stands still.
class Unpacker final : private BusWatcher {
public:
    /// One of the messages in a carrier.
    struct Member {
        const MessageInfo* message;
        Frame sent;            ///< in the last frame of the right length, as its sender had it
        BusFrame shown;        ///< the same, as watchers get it
        Frame heard;           ///< in the last frame that was accepted
        bool changed = false;  ///< by that frame
        Time rests_at = never;
        std::vector<BusWatcher*> watchers;
    };

    /// This must be the first to watch the bus.
    explicit Unpacker(Rig& rig);

    /// From now on `frame_ended` gets the mapped messages of the network too, as frames that are
    /// `off_bus`. Those of a rejected frame count as dropped.
    void watch(BusWatcher& watcher);

    /// Gives a frame of the bench its next counter and its checksum.
    void complete(const MessageInfo& message, BusFrame& frame);

    /// For watchers and receivers: whether the carrier that is ending is delivered and accepted.
    bool accepted() const { return accepted_; }

    /// For watchers: the mapped message that they are being given, as its sender had it.
    const BusFrame& as_sent() const { return *told_; }

    /// When the carrier was last accepted, or the earliest time of all.
    Time accepted_at(const MessageInfo& carrier) const {
        return carriers_[messages_.row(carrier)].accepted_at;
    }

    /// Whether a member's `sent` is out of range.
    bool has_malformed(const MessageInfo& carrier) const {
        return carriers_[messages_.row(carrier)].has_malformed;
    }

    std::span<const Member> members(const MessageInfo& carrier) const {
        return carriers_[messages_.row(carrier)].members;
    }

    /// The carrier's last frame of the right length, as its sender had it; at first its initial
    /// one.
    const BusFrame& latest(const MessageInfo& carrier) const {
        return carriers_[messages_.row(carrier)].latest;
    }

private:
    struct Carrier {
        std::vector<Member> members;
        BusFrame latest;
        SealedFrames sealed;
        dbc::Page mapped_bits{};
        std::optional<std::uint64_t> count;  ///< of the last frame that was accepted
        Time accepted_at = Time::min();
        bool has_malformed = false;
        bool heard_latest = true;  ///< `heard` equals `sent` for each member
    };

    bool watches(FrameId id) const override;
    void frame_ended(EndpointIndex sender, const BusFrame& frame, Fate fate) override;
    bool accepts(const MessageInfo& message, Carrier& carrier, const BusFrame& frame);
    static void read_sent(const MessageInfo& message, Carrier& carrier, const BusFrame& sent);
    void tell(EndpointIndex sender, Member& member, const BusFrame& value);
    void drive_wire(EndpointIndex sender, const MessageInfo& carrier, Member& member);
    void rest_motors();

    Rig& rig_;
    const MessageSet& messages_;
    std::vector<Carrier> carriers_;  // by row
    bool accepted_ = false;
    const BusFrame* told_ = nullptr;
    sim::Alarm motor_timeout_;
};

}  // namespace liftbench::bench
