#include <algorithm>
#include <set>

#include <rapidcheck.h>

#include <liftbench/bench/bus/drop_rule.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::IsEmpty;

constexpr Duration bit = 4us;

Frame extended(std::uint32_t id, std::uint8_t value = 0) {
    return {FrameId::extended(id), 1, {value}};
}

class Station final : public QueuedEndpoint {
public:
    bool send(const Frame& frame, Trigger trigger = Trigger::event) {
        return enqueue(frame, trigger);
    }
    void want_only(FrameId id) {
        only_ = id;
        wants_changed();
    }
    bool wants(FrameId id) const override { return !only_.valid() || id == only_; }
    void receive(const Frame& frame) override { received.push_back(frame); }
    void sent(const Frame& frame) override { confirmed.push_back(frame); }

    std::vector<Frame> received;
    std::vector<Frame> confirmed;

private:
    FrameId only_;
};

/// Three stations at 250 kbit/s, under a rule that a test can fill in.
struct Segment : BusWatcher, BusRule {
    Segment() {
        for (Station* station : {&a, &b, &c}) bus.connect(*station);
        bus.watch(*this);
        bus.add_rule(*this);
    }
    virtual ~Segment() = default;

    void frame_ended(EndpointIndex /*sender*/, const BusFrame& frame, Fate /*fate*/) override {
        frames.push_back(frame.classic());
        ends.push_back(simulator.now());
    }
    Fate fate(EndpointIndex /*sender*/, const BusFrame& /*frame*/) override {
        return std::exchange(next_fate, Fate::delivered);
    }

    sim::Simulator simulator;
    Bus bus{simulator, {250'000}};
    Station a, b, c;
    std::vector<Frame> frames;
    std::vector<Time> ends;
    Fate next_fate = Fate::delivered;
};

struct BusModel : testing::Test, Segment {};

TEST_F(BusModel, SendsFramesQueuedAtOneInstantInOrderOfId) {
    sim::Alarm first{simulator, sim::Phase::plant, [&] { a.send(extended(4)); }};
    sim::Alarm second{simulator, sim::Phase::nodes, [&] {
                          b.send(extended(3));
                          a.send(extended(2));
                          b.send(extended(1));
                      }};
    first.set(1ms);
    second.set(1ms);
    simulator.run_until(never);
    EXPECT_THAT(c.received, ElementsAre(extended(1), extended(2), extended(3), extended(4)));
}

TEST_F(BusModel, OrdersStandardExtendedAndRemoteFramesAsTheWireDoes) {
    const std::vector<Frame> order{
        {FrameId::standard(0)},       {FrameId::extended(0x3FFFF)},
        {FrameId::standard(1)},       {FrameId::standard(1).as_remote()},
        {FrameId::extended(0x40000)}, {FrameId::extended(0x40000).as_remote()},
        {FrameId::extended(0x40001)}, {FrameId::standard(2)}};
    for (std::size_t i = order.size(); i-- > 0;) (i % 2 == 0 ? a : b).send(order[i]);
    simulator.run_until(never);
    EXPECT_THAT(c.received, ElementsAreArray(order));
}

TEST_F(BusModel, LetsNothingInterruptAFrameButLetsALaterOneOvertakeTheQueue) {
    a.send(extended(8));
    a.send(extended(9));
    simulator.run_until(1ns);
    b.send(extended(1));
    simulator.run_until(never);
    EXPECT_THAT(frames, ElementsAre(extended(8), extended(1), extended(9)));
}

TEST_F(BusModel, HoldsTheBusForEachFramesOwnStuffedLength) {
    // 34 dominant bits take 6 stuff bits, and 13 bits follow the CRC.
    a.send({FrameId::standard(0)});
    const Frame plain{FrameId::extended(1), 4, {0x55, 0x55, 0x55, 0x55}};
    const Frame stuffed{FrameId::extended(1), 4};
    ASSERT_GT(frame_bits(stuffed), frame_bits(plain));
    a.send(plain);
    a.send(stuffed);
    simulator.run_until(never);
    EXPECT_THAT(ends, ElementsAre(53 * bit, (53 + frame_bits(plain)) * bit,
                                  (53 + frame_bits(plain) + frame_bits(stuffed)) * bit));
    EXPECT_EQ(bus.totals().busy, ends.back());
}

TEST_F(BusModel, DeliversToAllButTheSenderWhoIsToldThatItSent) {
    a.send(extended(0x1ABCDEF));
    simulator.run_until(never);
    EXPECT_THAT(a.received, IsEmpty());
    EXPECT_THAT(a.confirmed, ElementsAre(extended(0x1ABCDEF)));
    EXPECT_EQ(b.received, a.confirmed);
    EXPECT_EQ(c.received, a.confirmed);
}

TEST_F(BusModel, DeliversAFrameToWhoeverWantsItByItsEnd) {
    b.want_only(FrameId::extended(2));
    a.send(extended(1));
    a.send(extended(1));
    simulator.run_until(frame_bits(extended(1)) * bit + bit);
    EXPECT_THAT(b.received, IsEmpty());
    b.want_only(FrameId::extended(1));
    Station late;
    bus.connect(late);
    simulator.run_until(never);
    EXPECT_THAT(b.received, ElementsAre(extended(1)));
    EXPECT_THAT(late.received, ElementsAre(extended(1)));
}

TEST_F(BusModel, CarriesFramesAmongAHundredEndpoints) {
    std::vector<Station> more(97);
    for (Station& station : more) bus.connect(station);
    a.send(extended(2));
    more.back().send(extended(1));
    simulator.run_until(never);
    EXPECT_THAT(a.received, ElementsAre(extended(1)));
    EXPECT_THAT(more.back().received, ElementsAre(extended(2)));
    for (std::size_t i = 0; i + 1 < more.size(); ++i)
        EXPECT_THAT(more[i].received, ElementsAre(extended(1), extended(2))) << i;
}

TEST_F(BusModel, ReplacesAndCountsOnlyAPeriodicFrameThatStillWaits) {
    a.send(extended(5, 1), Trigger::period);
    simulator.run_until(1us);
    a.send(extended(5, 2), Trigger::period);
    a.send(extended(5, 3), Trigger::event);
    a.send(extended(5, 4), Trigger::period);
    simulator.run_until(never);
    EXPECT_THAT(frames, ElementsAre(extended(5, 1), extended(5, 3), extended(5, 4)));
    EXPECT_EQ(bus.totals().replaced, 1U);
    EXPECT_EQ(bus.totals().frames, 3U);
}

TEST_F(BusModel, CountsFramesThatFindTheQueueFullUntilTheTotalsAreReset) {
    for (std::size_t i = 0; i < QueuedEndpoint::capacity; ++i) ASSERT_TRUE(a.send(extended(5)));
    EXPECT_FALSE(a.send(extended(5)));
    simulator.run_until(never);
    EXPECT_EQ(frames.size(), QueuedEndpoint::capacity);
    EXPECT_EQ(bus.totals().overflowed, 1U);
    bus.reset_totals();
    EXPECT_EQ(bus.totals().overflowed, 0U);
    EXPECT_EQ(bus.totals().frames, 0U);
}

TEST_F(BusModel, ChargesADroppedFrameItsTimeAndTellsItsSenderThatItSent) {
    next_fate = Fate::dropped;
    a.send(extended(1));
    simulator.run_until(never);
    EXPECT_THAT(b.received, IsEmpty());
    EXPECT_THAT(a.confirmed, ElementsAre(extended(1)));
    EXPECT_EQ(bus.totals().dropped, 1U);
    EXPECT_EQ(bus.totals().busy, frame_bits(extended(1)) * bit);
}

TEST_F(BusModel, SendsADestroyedFrameAgainAheadOfItsSuccessor) {
    next_fate = Fate::destroyed;
    a.send(extended(1, 1));
    a.send(extended(1, 2));
    simulator.run_until(never);
    EXPECT_EQ(bus.totals().errors, 1U);
    EXPECT_THAT(b.received, ElementsAre(extended(1, 1), extended(1, 2)));
    EXPECT_EQ(a.confirmed, b.received);
}

TEST(BusProperty, SendsTheLowestWaitingIdAsSoonAsTheBusIsFreeAndNoSooner) {
    EXPECT_TRUE(rc::check([](const std::vector<std::uint32_t>& draws) {
        Segment segment;
        const std::array stations{&segment.a, &segment.b, &segment.c};
        std::vector<std::pair<Time, Frame>> queued;
        Time time{0};
        for (const std::uint32_t draw : draws) {
            time += 1ns + Duration{draw % 700'001};
            segment.simulator.run_until(time - 1ns);
            const auto id = static_cast<std::uint32_t>((draw % 31) << 8 | queued.size());
            const Frame frame{FrameId::extended(id), static_cast<std::uint8_t>(draw % 9)};
            sim::Alarm send{segment.simulator, sim::Phase::nodes,
                            [&] { stations.at(draw % 3)->send(frame); }};
            send.set(time);
            segment.simulator.run_until(time);
            queued.emplace_back(time, frame);
        }
        segment.simulator.run_until(never);

        RC_ASSERT(segment.frames.size() == draws.size());
        Time free{0};
        for (std::size_t i = 0; i < draws.size(); ++i) {
            const Time start = std::max(free, queued.front().first);
            const auto best = std::ranges::min_element(queued, {}, [&](const auto& entry) {
                return entry.first <= start ? entry.second.id.number() : UINT32_MAX;
            });
            free = start + frame_bits(best->second) * bit;
            RC_ASSERT(segment.frames[i] == best->second);
            RC_ASSERT(segment.ends[i].count() == free.count());
            queued.erase(best);
        }
    }));
}

struct Drops : testing::Test {
    /// For each of 3,000 rounds over `ids`, `x` where the first of them was dropped, else `.`.
    std::string pattern(double percent, const std::vector<FrameId>& ids,
                        std::uint32_t seed = 1) const {
        DropRule rule{messages, percent, seed};
        std::string fates;
        for (int round = 0; round < 3000; ++round) {
            for (const FrameId id : ids) {
                const bool dropped = rule.fate(0, {id}) == Fate::dropped;
                if (id == ids.front()) fates += dropped ? 'x' : '.';
            }
        }
        return fates;
    }

    LiftRun spec = reference_spec();
    const MessageSet& messages = *spec.messages;
    FrameId known = msg::drive().id;
    FrameId unknown = FrameId::standard(known.number());
};

TEST_F(Drops, LoseAThirdAtFiftyPercentAndNeverTwoOfAnIdInARow) {
    for (const std::string& fates :
         {pattern(50, {known, unknown}), pattern(50, {unknown, known})}) {
        EXPECT_NEAR(static_cast<double>(std::ranges::count(fates, 'x')), 1000, 60);
        EXPECT_EQ(fates.find("xx"), std::string::npos);
    }
}

TEST_F(Drops, LoseEverySecondFrameOfEachIdAtAHundredPercentButNotTheFirst) {
    std::string alternating;
    while (alternating.size() < 3000) alternating += ".x";
    EXPECT_EQ(pattern(100, {known, unknown, wire_id(known)}), alternating);
    EXPECT_EQ(pattern(100, {unknown, unknown.as_remote()}), alternating);
}

TEST_F(Drops, LoseNothingAtZero) { EXPECT_EQ(pattern(0, {known}), std::string(3000, '.')); }

TEST_F(Drops, FollowTheSeed) {
    EXPECT_EQ(pattern(50, {known}, 7), pattern(50, {known}, 7));
    EXPECT_NE(pattern(50, {known}, 7), pattern(50, {known}, 8));
}

}  // namespace
}  // namespace liftbench::bench
