#pragma once

#include <list>
#include <map>

#include <liftbench/bench/bus/fd_endpoint.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/scenario.hpp>

namespace liftbench::bench {

/// The scenario's endpoint on one bus, for the step `send`. The steps must outlive the run.
class FrameSender final : private FdEndpoint {
public:
    static constexpr const char* name = "the scenario";

    FrameSender(Rig& rig, BusIndex bus);

    /// Starts sending. This step replaces an earlier step that repeats the same ID.
    void begin(const Step& step, const step::Send& send);
    /// Stops what `begin` repeats for the same object.
    void end(const step::Send& send);

    /// A step whose first frame has not been on the bus yet, or null.
    const Step* unsent() const;
    /// When a first frame was last queued or sent.
    Time progressed() const { return progressed_; }

private:
    struct Repeat {
        Repeat(FrameSender& sender, const step::Send& send);

        const step::Send* origin;
        Time end;
        sim::Alarm alarm;
    };

    /// The steps that have sent one ID.
    struct Sent {
        const step::Send* latest = nullptr;
        std::list<const Step*> awaited;  ///< those whose first frames have yet to go
        std::optional<BusFrame> packed;  ///< a carrier that waits, with the steps' values
    };

    bool wants(FrameId /*id*/) const override { return false; }
    bool deaf() const override { return true; }
    void complete(BusFrame& frame) override;
    void sent(const BusFrame& frame) override;
    void send_frame(const BusFrame& frame, Trigger trigger);

    Rig& rig_;
    std::map<std::uint64_t, Repeat> repeats_;  // by the key of the ID
    std::map<std::uint32_t, Sent> sent_;       // by the raw ID on the bus
    Time progressed_{0};
};

}  // namespace liftbench::bench
