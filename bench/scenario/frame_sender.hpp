#pragma once

#include <map>

#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/can_db/core/send_queue.hpp>

namespace liftbench::bench {

/// The scenario's endpoint on the bus, for the step `send`. The steps must outlive the run.
class FrameSender final : private QueuedEndpoint {
public:
    explicit FrameSender(Rig& rig) : rig_{rig} {}

    /// Starts sending. This step replaces an earlier step that repeats the same ID.
    void begin(const step::Send& send);
    /// Stops what `begin` repeats for the same object.
    void end(const step::Send& send);

private:
    struct Repeat {
        Repeat(FrameSender& sender, const step::Send& send);

        const step::Send* origin;
        Time end;
        sim::Alarm alarm;
    };

    void receive(const Frame& /*frame*/) override {}
    void send_frame(const Frame& frame, Trigger trigger);

    Rig& rig_;
    std::map<std::uint32_t, Repeat> repeats_;  // by raw ID
};

}  // namespace liftbench::bench
