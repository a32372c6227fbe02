#include <utility>

#include <gtest/gtest.h>

#include <liftbench/bench/bus/bus.hpp>
#include <liftbench/bench/bus/latency_meter.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

namespace liftbench::bench {
namespace {

class Talker final : public QueuedEndpoint {
public:
    using QueuedEndpoint::enqueue;
    void receive(const Frame& /*frame*/) override {}
    void give_up(FrameId id) {
        discard([&](const Frame& frame) { return frame.id == id; });
    }
};

const Frame urgent{FrameId::standard(1), 8};
const Frame humble{FrameId::standard(2), 1};

Duration on_wire(const Frame& frame) { return frame_bits(frame) * 4us; }

struct MeasuredBus : testing::Test, BusRule {
    MeasuredBus() {
        bus.connect(talker);
        bus.connect(other);
        bus.add_rule(*this);
        bus.measure_with(meter);
    }

    Fate fate(EndpointIndex /*sender*/, const BusFrame& /*frame*/) override {
        return std::exchange(next_fate, Fate::delivered);
    }
    void send_at(Time time, const Frame& frame, Trigger trigger = Trigger::period) {
        simulator.run_until(time);
        talker.enqueue(frame, trigger);
    }
    Latency of_humble() {
        simulator.run_until(1h);
        return meter.latencies().back();
    }

    sim::Simulator simulator;
    Bus bus{simulator, {250'000}};
    LatencyMeter meter;
    Talker talker, other;
    Fate next_fate = Fate::delivered;
};

TEST_F(MeasuredBus, CountsTheWaitForArbitrationAndTheFramesOwnTime) {
    send_at(0s, humble);
    send_at(1s, humble);
    other.enqueue(urgent, Trigger::event);
    const Latency latency = of_humble();
    EXPECT_EQ(latency.frames, 2U);
    EXPECT_EQ(latency.worst, on_wire(urgent) + on_wire(humble));
    EXPECT_EQ(latency.worst_at, 1s + latency.worst);
    EXPECT_EQ(latency.total, latency.worst + on_wire(humble));
}

TEST_F(MeasuredBus, CountsAReplacedFrameOnceFromTheFirstAndNotAgainstTheNext) {
    other.enqueue(urgent, Trigger::event);
    send_at(0s, humble);
    send_at(100us, humble);
    send_at(on_wire(urgent) + 4us, humble);
    const Latency latency = of_humble();
    EXPECT_EQ(latency.frames, 2U);
    EXPECT_EQ(latency.worst, on_wire(urgent) + on_wire(humble));
    EXPECT_EQ(latency.total - latency.worst, 2 * on_wire(humble) - 4us);
}

TEST_F(MeasuredBus, LeavesNothingWaitingWhenADestroyedFrameYieldsToItsSuccessor) {
    next_fate = Fate::destroyed;
    send_at(0s, humble);
    send_at(4us, humble);
    send_at(1s, humble);
    const Latency latency = of_humble();
    EXPECT_EQ(latency.frames, 2U);
    EXPECT_EQ(latency.total - latency.worst, on_wire(humble));
    EXPECT_LT(latency.worst, 1ms);
}

TEST_F(MeasuredBus, ForgetsAFrameThatItsSenderGaveUp) {
    other.enqueue(urgent, Trigger::event);
    send_at(0s, humble);
    talker.give_up(humble.id);
    send_at(1s, humble);
    EXPECT_EQ(of_humble().worst, on_wire(humble));
}

}  // namespace
}  // namespace liftbench::bench
