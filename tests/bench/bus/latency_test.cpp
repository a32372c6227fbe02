// The bus model against the timing analysis.

#include <deque>
#include <map>

#include <rapidcheck.h>

#include <liftbench/bench/inspect/analysis.hpp>
#include <liftbench/bench/run/run.hpp>
#include <liftbench/plant/sim/random.hpp>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"
#include "support/pick.hpp"

namespace liftbench::bench {
namespace {

/// The longest time from being due to the end of the frame, by ID.
struct Latencies : BusWatcher {
    virtual ~Latencies() = default;

    void frame_ended(EndpointIndex /*sender*/, const BusFrame& frame, Fate /*fate*/) override {
        std::deque<Time>& waiting = due[frame.id.raw()];
        if (waiting.empty()) return;  // it was queued before the watch began
        Duration& longest = worst[frame.id.raw()];
        longest = std::max(longest, clock->now() - waiting.front());
        waiting.pop_front();
    }

    sim::Simulator* clock = nullptr;
    std::map<std::uint32_t, std::deque<Time>> due;
    std::map<std::uint32_t, Duration> worst;
};

class Sender final : public QueuedEndpoint {
public:
    void receive(const Frame& /*frame*/) override {}
};

std::vector<PeriodicMessage> any_messages(std::uint32_t bitrate) {
    std::vector<PeriodicMessage> messages;
    const int count = pick(2, 12);
    const int percent = pick(40, 99);
    for (int i = 0; i < count; ++i) {
        const auto number = static_cast<std::uint32_t>(16 * pick(0, 100) + i);
        PeriodicMessage message{.id = pick(0, 1) == 0
                                          ? FrameId::standard(number)
                                          : FrameId::extended(number << pick(0, 1) * 18),
                                .length = pick(0, 8),
                                .per_period = pick(1, 4) == 1 ? 2 : 1};
        message.period = worst_case_time(message, bitrate) * message.per_period * count *
                         pick(60, 180) / percent;
        if (pick(0, 2) == 0) message.jitter = message.period * pick(0, 90) / 100;
        messages.push_back(message);
    }
    return messages;
}

/// Half of the runs begin at the critical instant: all at once, as late as jitter allows, and just
/// after the least urgent has taken the bus. Zeros make nearly the most stuff bits.
std::map<std::uint32_t, Duration> simulate(const std::vector<PeriodicMessage>& messages,
                                           std::uint32_t bitrate) {
    sim::Simulator simulator;
    Bus bus{simulator, {bitrate}};
    std::deque<Sender> senders(3);
    for (Sender& sender : senders) bus.connect(sender);
    Latencies latencies;
    latencies.clock = &simulator;
    bus.watch(latencies);

    sim::RandomStream random{static_cast<std::uint32_t>(pick(1, 1000)), "latency"};
    const bool critical = pick(0, 1) == 0;
    const FrameId last = std::ranges::max(messages, {}, [](const PeriodicMessage& message) {
                             return message.id.arbitration_key();
                         }).id;
    std::deque<sim::Alarm> alarms;
    for (const PeriodicMessage& message : messages) {
        const Time first = critical ? 10s - message.jitter - (message.id == last ? 1ns : 0ns)
                                    : 10s + Duration{random.between(0, message.period.count())};
        for (int i = 0; i < 20; ++i) {
            const Time due = first + i * message.period;
            const Duration late = critical ? (i == 0 ? message.jitter : 0ns)
                                           : Duration{random.between(0, message.jitter.count())};
            alarms
                .emplace_back(simulator, sim::Phase::nodes,
                              [&, due] {
                                  for (int n = 0; n < message.per_period; ++n) {
                                      latencies.due[message.id.raw()].push_back(due);
                                      senders[message.id.number() % 3].queue(
                                          {message.id, static_cast<std::uint8_t>(message.length)},
                                          Trigger::event);
                                  }
                              })
                .set(due + late);
        }
    }
    simulator.run_until(never);
    return latencies.worst;
}

TEST(Latency, IsWithinItsBoundAndSometimesNearItOnRandomMessageSets) {
    int bounded = 0;
    int near = 0;
    EXPECT_TRUE(rc::check([&] {
        const std::uint32_t bitrate = *rc::gen::element(83'333U, 125'000U, 500'000U);
        const std::vector<PeriodicMessage> messages = any_messages(bitrate);
        const auto bounds = response_times(messages, bitrate);
        const auto worst = simulate(messages, bitrate);
        for (std::size_t i = 0; i < messages.size(); ++i) {
            if (!bounds[i]) continue;
            const Duration seen = worst.at(messages[i].id.raw());
            RC_ASSERT(seen <= *bounds[i]);
            ++bounded;
            near += seen > *bounds[i] * 85 / 100 ? 1 : 0;
        }
    }));
    EXPECT_GT(bounded, 500);
    EXPECT_GT(near, bounded / 10);
}

struct QueueingLatencies final : Latencies {
    void frame_queued(EndpointIndex /*sender*/, BusId id) override {
        due[id.id.raw()].push_back(clock->now());
    }
};

void expect_lift_within_bounds(const std::string& building, const std::string& bitrate,
                               std::uint32_t seed) {
    const BusOptions options{.run = of_lift({.building = building, .bitrate = bitrate})};
    const Analysis analysis{KnownBus{options, nullptr, 0, {}}, {}, nullptr};
    LiftRun spec = resolve(options.run);
    spec.seed = seed;
    spec.drop_percent = 25.0 * (seed % 3);
    sim::RandomStream random{seed, "trips"};
    for (int i = 0; i < 3; ++i) {
        spec.trips.push_back({.arrival = 1ms * random.between(0, 9000),
                              .from = front(1),
                              .to = front(static_cast<int>(random.between(3, 4)))});
    }
    QueueingLatencies latencies;
    Delay nothing;  // while there is a delay, the bus tells of each frame that is queued
    spec.script = [&](Rig& rig) {
        latencies.clock = &rig.simulator();
        rig.bus(0).watch(latencies);
        rig.bus(0).begin_delay(nothing);
    };
    EXPECT_THAT(run(spec), passes());
    for (const Analysis::Row& row : analysis.rows) {
        if (!row.message.periodic) continue;
        EXPECT_LE(latencies.worst.at(row.message.timing.id.raw()), row.response.value())
            << row.message.name << " in " << building << " at " << bitrate << ", seed " << seed;
    }
}

TEST(Latency, IsWithinItsBoundForEveryMessageOfTheLift) {
    expect_lift_within_bounds("course", "250k", 1);
    expect_lift_within_bounds("course", "200k", 2);
    expect_lift_within_bounds("classic", "250k", 3);
    expect_lift_within_bounds("office", "500k", 4);
}

// Counted by hand from the fields in Linux's can/length.h.
TEST(Latency, OfAnFdFrameCountsItsTwoPhases) {
    PeriodicMessage message{.id = FrameId::extended(1), .length = 64, .fd = true};
    EXPECT_EQ(worst_case_time(message, 1'000'000), 736us);
    message.data_bitrate = 2'000'000;
    EXPECT_EQ(worst_case_time(message, 500'000), 57 * 2us + 679 * 500ns);
    EXPECT_EQ(worst_case_time({.id = FrameId::standard(1), .length = 0, .fd = true}, 1'000'000),
              67us);
}

}  // namespace
}  // namespace liftbench::bench
