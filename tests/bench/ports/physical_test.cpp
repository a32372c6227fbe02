// A real bus beside the model, and SLCAN on a pty.

#include <fcntl.h>
#include <poll.h>
#include <pty.h>

#include <liftbench/bench/ports/slcan_adapter.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/lift/message_set.hpp>

#include "../monitors/harness.hpp"
#include "support/files.hpp"

namespace liftbench::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Ear final : QueuedEndpoint {
    explicit Ear(sim::Simulator& clock) : simulator{clock} {}
    void receive(const Frame& /*frame*/) override { times.push_back(simulator.now()); }

    sim::Simulator& simulator;
    std::vector<Time> times;
};

struct RealBus : testing::Test, BusRule {
    RealBus() {
        for (Ear* ear : {&sender, &listener, &adapter}) bus.connect(*ear);
        bus.set_physical(adapter);
        bus.add_rule(*this);
    }

    Fate fate(EndpointIndex /*sender*/, const BusFrame& /*frame*/) override { return next_fate; }

    sim::Simulator simulator;
    MessageSet messages = lift_messages({2, 5000, {0b11, 0}}, {});
    Bus bus{simulator, {250'000}, &messages};
    Ear sender{simulator}, listener{simulator}, adapter{simulator};
    Fate next_fate = Fate::delivered;
    const Frame frame{FrameId::standard(0x123), 2};
    const Duration length = bit_times(frame_bits(frame), 250'000);
};

TEST_F(RealBus, GetsALocalFrameAtItsStartAndLocalNodesAtItsEnd) {
    sender.queue(frame, Trigger::event);
    simulator.run_until(1s);
    EXPECT_THAT(adapter.times, ElementsAre(0s));
    EXPECT_THAT(listener.times, ElementsAre(length));
}

TEST_F(RealBus, DeliversAnInboundFrameAtOnceAndChargesItsTime) {
    sender.queue(frame, Trigger::event);
    sender.queue(frame, Trigger::event);
    simulator.run_until(10us);
    bus.carry_in(BusFrame::from(frame));
    simulator.run_until(1s);
    EXPECT_THAT(listener.times, ElementsAre(10us, length, 3 * length));
    EXPECT_THAT(adapter.times, ElementsAre(0s, 2 * length));
    EXPECT_EQ(bus.totals().busy, 3 * length);
}

TEST_F(RealBus, NeitherWritesNorDeliversADroppedFrameButDropsNoWire) {
    next_fate = Fate::dropped;
    sender.queue(frame, Trigger::event);
    bus.carry_in(BusFrame::from(frame));
    simulator.run_until(1s);
    EXPECT_THAT(adapter.times, IsEmpty());
    EXPECT_THAT(listener.times, IsEmpty());
    bus.carry_in(BusFrame::from(msg::drive().wire().frame({})));
    EXPECT_THAT(listener.times, ElementsAre(1s));
}

TEST(FifoNode, SendsInTheOrderOfQueueing) {
    sim::Simulator simulator;
    Ear node{simulator};
    node.ignore_priority();
    for (const std::uint32_t id : {3U, 1U}) node.queue({FrameId::standard(id)}, Trigger::period);
    EXPECT_EQ(node.offer()->id.number(), 3U);
    EXPECT_EQ(node.losses().replaced, 0U);
}

template <typename Device>
struct OnPty : testing::Test {
    OnPty() {
        std::array<int, 2> ends{};
        EXPECT_EQ(openpty(ends.data(), &ends[1], nullptr, nullptr, nullptr), 0);
        far = Descriptor{ends[0]};
        path = ttyname(Descriptor{ends[1]}.get());
        fcntl(far.get(), F_SETFL, O_NONBLOCK);
    }

    void say(std::string_view text) const {
        EXPECT_EQ(write(far.get(), text.data(), text.size()), std::ssize(text));
    }

    std::optional<FrameDevice::Received> next() {
        pollfd input{line->descriptor(), POLLIN};
        poll(&input, 1, 5000);
        return line->read();
    }

    std::string heard() const {
        std::string text(4096, '\0');
        text.resize(static_cast<std::size_t>(
            std::max<ssize_t>(read(far.get(), text.data(), text.size()), 0)));
        return text;
    }

    Descriptor far;
    std::string path;
    std::optional<Device> line;
};

struct Serial : OnPty<SlcanLine> {
    Serial() { line.emplace(path, 460'800); }
};

/// Each test gives the adapter's answers ahead.
struct Slcan : OnPty<SlcanAdapter> {
    Slcan() { line.emplace(path); }
};

TEST_F(Slcan, OpensAnAdapterThatNeverAnswers) {
    line->open_channel(250'000);
    EXPECT_EQ(heard(), "\rC\rS5\rO\r");
}

TEST_F(Slcan, ForgivesABellUntilTheBitRate) {
    say("\a\a\a");
    EXPECT_THAT(test::error_of([&] { line->open_channel(500'000); }),
                HasSubstr("refused the command S6"));
}

TEST_F(Slcan, CountsABellThatAnswersNoFrame) {
    line->open_channel(500'000, 0s);
    say("\a");
    EXPECT_FALSE(next());
    EXPECT_EQ(line->overflows(), 1U);
}

TEST_F(Slcan, TakesAnEmptyLineForTheAnswerToAFrame) {
    say("\a\a\r\r\a\a");
    line->open_channel(500'000);
    const BusFrame second{FrameId::standard(2)};
    line->write({FrameId::standard(1)});
    line->write(second);
    say("\r\a");
    const FrameDevice::Received answer = next().value();
    EXPECT_TRUE(answer.refused);
    EXPECT_EQ(answer.frame, second);
    EXPECT_EQ(line->reports().gaps(), "does not report receive overruns or bus errors");
}

TEST_F(Slcan, TakesTheTopFlagForBusOffOnlyFromUsbtin) {
    say("\a\a\r\r\aF00\r");
    line->open_channel(500'000);
    say("FA4\r");
    EXPECT_EQ(describe_error_frame(next().value().frame.classic()), "error-passive, bus error");
    EXPECT_EQ(line->status().state, ControllerState::passive);
}

TEST_F(Slcan, DoesNotVouchForOverrunsWhileAnOldFlagHidesThem) {
    say("\a\a\r\r\aF08\r");
    line->open_channel(500'000);
    EXPECT_EQ(line->overruns(), 0U);
    EXPECT_EQ(line->reports().gaps(), "does not report receive overruns");
}

TEST_F(Slcan, RefusesTheRatesThatAdaptersDisagreeOn) {
    for (const std::uint32_t rate : {750'000U, 800'000U, 200'000U})
        EXPECT_THAT(test::error_of([&] { line->open_channel(rate); }),
                    HasSubstr("all adapters agree"));
}

TEST_F(Serial, TellsTextFromFramesAndNoticesTheEnd) {
    std::vector<std::string> lines;
    line->on_text = [&](std::string_view text) { lines.emplace_back(text); };
    say("z\rthe door is open\r\nt1230\r");
    EXPECT_TRUE(next());
    EXPECT_THAT(lines, ElementsAre("the door is open"));
    EXPECT_THAT(test::error_of([&] { SlcanLine(path, 9600); }), HasSubstr("is using"));
    far = {};
    EXPECT_FALSE(next());
    EXPECT_TRUE(line->gone());
}

TEST_F(Slcan, CountsAnAdaptersFdFrames) {
    line->open_channel(250'000, 0s);
    say("d1231AA\rB000001000\rBad command\rt1230\r");
    EXPECT_TRUE(next());
    EXPECT_EQ(line->fd_frames(), 2U);
}

TEST_F(Serial, NeverBlocksOnAFullPort) {
    int written = 0;
    while (line->write({FrameId::standard(1), 8}) == FrameDevice::WriteResult::written)
        ASSERT_LT(++written, 100'000);
    EXPECT_FALSE(line->gone());
}

}  // namespace
}  // namespace liftbench::bench
