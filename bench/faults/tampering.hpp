#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <unordered_map>
#include <vector>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/fault.hpp>

namespace liftbench::bench {

/// The value that a signal has now, for a fault that sticks it there.
using PresentValue = std::function<dbc::Raw(const MessageInfo& message, std::size_t signal)>;

/// Carries out `corrupt`, and `stick` for signals: changes frames as they go on the wire, whoever
/// sends them. Counter and checksum stay right, unless they are what is to be wrong.
class Tampering final : private FrameAlterer {
public:
    /// Called for each frame that has been changed, and with `last` for the last that `frames`
    /// allows.
    using OnHit = std::function<void(const MessageInfo& message, bool last)>;

    Tampering(Rig& rig, PresentValue present_value);

    /// `owner` tells apart the injections of one fault.
    void begin(const Fault& fault, const void* owner, const OnHit& on_hit);
    void end(const void* owner);

private:
    struct Stuck {
        std::size_t signal;
        dbc::Raw value;
        double from;
    };

    /// One fault on one message.
    struct Claim {
        const Fault* fault;
        const void* owner;
        OnHit on_hit;
        Time since;
        std::vector<Stuck> stuck;
        std::uint64_t frames_left;
        bool hit = false;  ///< it has changed the frame on the wire
    };

    struct Target {
        std::list<Claim> claims;
        /// Added to the sender's counter for good, so that it goes on from where a fault left it.
        std::uint64_t counter_offset = 0;
        std::uint64_t offset_on_wire = 0;  ///< the same, once the frame on the wire has passed
    };

    void alter(EndpointIndex sender, BusFrame& frame) override;
    void passed(EndpointIndex sender, const BusFrame& as_sent) override;
    bool stick_signals(const MessageInfo& message, Target& target, BusFrame& frame) const;
    static bool move_counter(const MessageInfo& message, Target& target, BusFrame& frame);
    static void spoil(const MessageInfo& message, Target& target, BusFrame& frame);

    Rig& rig_;
    PresentValue present_value_;
    std::unordered_map<const MessageInfo*, Target> targets_;
};

}  // namespace liftbench::bench
