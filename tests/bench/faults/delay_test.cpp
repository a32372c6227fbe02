#include <deque>
#include <map>

#include <rapidcheck.h>

#include <liftbench/can_db/core/frame_bits.hpp>

#include "bare_bus.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Frame numbered(std::uint32_t id, std::size_t number = 0) {
    return {FrameId::extended(id),
            2,
            {static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(number >> 8)}};
}

struct Delays : testing::Test, BareBus {
    Delay delay{{{FrameId::extended(1)}}, 5ms};
};

TEST_F(Delays, HoldOneIdAndNotItsSendersOthers) {
    bus.begin_delay(delay);
    a.send(numbered(1));
    a.send(numbered(2));
    simulator.run_until(never);
    EXPECT_THAT(b.received, ElementsAre(numbered(2), numbered(1)));
    EXPECT_EQ(frames.back().time, 5ms + frame_bits(numbered(1)) * bit);
}

TEST_F(Delays, AddUpAndEndOneByOne) {
    Delay more{{.all = true}, 2ms};
    bus.begin_delay(delay);
    bus.begin_delay(more);
    a.send(numbered(1));
    simulator.run_until(10ms);
    bus.end_delay(delay);
    a.send(numbered(1));
    simulator.run_until(never);
    const Duration length = frame_bits(numbered(1)) * bit;
    EXPECT_EQ(frames.at(0).time, 7ms + length);
    EXPECT_EQ(frames.at(1).time, 12ms + length);
}

TEST_F(Delays, LoseNothingOfABacklogThatIsLongerThanAQueue) {
    bus.begin_delay(delay);
    for (std::size_t i = 0; i < 2000; ++i) a.send(numbered(1, i), Trigger::period);
    simulator.run_until(never);
    EXPECT_EQ(frames.size(), 2000U);
}

TEST_F(Delays, CountWhatTheyHaveNoRoomFor) {
    bus.begin_delay(delay);
    for (std::size_t i = 0; i < DelayLine::capacity + 2; ++i) a.send(numbered(1));
    EXPECT_EQ(bus.totals().overflowed, 2U);
}

TEST_F(Delays, ForgetTheFramesOfASenderThatLosesPower) {
    bus.begin_delay(delay);
    a.send(numbered(1));
    bus.set_powered(0, false);
    simulator.run_until(never);
    EXPECT_THAT(frames, IsEmpty());
}

TEST(DelayProperty, KeepsEachIdInOrderAndEachFrameForItsTimeAsDelaysComeAndGo) {
    EXPECT_TRUE(rc::check([](const std::vector<std::uint16_t>& draws) {
        BareBus segment;
        std::deque<Delay> active;
        std::map<std::uint32_t, std::deque<Stamped>> expected;  // with the earliest time
        std::size_t sent = 0;
        for (const std::uint16_t draw : draws) {
            segment.simulator.run_until(segment.simulator.now() + draw % 1009 * 1us);
            const std::uint32_t id = draw % 3U;
            if (draw % 7 == 0) {
                segment.bus.begin_delay(
                    active.emplace_back(Delay{{{FrameId::extended(id)}}, (1 + draw % 11) * 1ms}));
            } else if (draw % 7 == 1 && !active.empty()) {
                segment.bus.end_delay(active.front());
                active.pop_front();
            } else {
                const Frame frame = numbered(id, sent++);
                Time due = segment.simulator.now();
                for (const Delay& delay : active)
                    due += delay.ids.contains(frame.id) ? delay.by : 0s;
                const bool held = due > segment.simulator.now();
                segment.a.send(frame, held ? Trigger::period : Trigger::event);
                expected[id].push_back({due, frame});
            }
        }
        segment.simulator.run_until(never);
        RC_ASSERT(segment.frames.size() == sent);
        for (const auto& [time, frame] : segment.frames) {
            std::deque<Stamped>& lane = expected[frame.id.number()];
            RC_ASSERT(frame == lane.front().frame);
            RC_ASSERT(time.count() > lane.front().time.count());
            lane.pop_front();
        }
    }));
}

}  // namespace
}  // namespace liftbench::bench
