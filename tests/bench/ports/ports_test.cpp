// A pair of local datagram sockets stands in for each CAN interface. Tests that read from one run
// in real time, but compare only times on the simulator's clock.

#include <linux/can.h>
#include <linux/can/error.h>
#include <sys/socket.h>

#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/bench/ports/port.hpp>
#include <liftbench/bench/ports/punctuality.hpp>
#include <liftbench/bench/ports/wire_line.hpp>
#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/host/can_socket.hpp>

#include "../monitors/harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

struct Punctual : testing::Test, Punctuality {
    Punctual() : Punctuality{50ms} {}
};

TEST_F(Punctual, AllowsLatenessUpToTheBudgetAndNoMore) {
    bench_late(1s, 50ms);
    bench_late(2s, 1ms);
    EXPECT_FALSE(fault());
    EXPECT_EQ(lateness().worst(), 50ms);
    bench_late(3s, 51ms);
    EXPECT_THAT(fault(), Optional(HasSubstr("budget")));
}

TEST_F(Punctual, HoldsABudgetOfUnderTenMilliseconds) {
    Punctuality strict{2ms};
    strict.bench_late(1s, 3ms);
    EXPECT_TRUE(strict.fault());
}

TEST_F(Punctual, VoidsAViolationInTheSecondAfterOverTenMillisecondsOfLateness) {
    bench_late(1s, 11ms);
    violation(2s);
    EXPECT_THAT(fault(), Optional(HasSubstr("before the violation")));
}

TEST_F(Punctual, LetsAViolationStandIfTheLatenessWasSlightEarlierOrLater) {
    bench_late(1s, 11ms);
    bench_late(2s, 10ms);
    violation(2020ms);
    bench_late(2030ms, 40ms);
    EXPECT_FALSE(fault());
}

TEST_F(Punctual, CountsTheSecondFromTheDelayThatEndedLast) {
    bench_late(1s, 45ms);
    node_waited(0, "drive", 1s, 11ms);
    violation(2040ms);
    EXPECT_THAT(fault(), Optional(HasSubstr("the bench ran")));
}

TEST_F(Punctual, AddsUpOneNodesStallsInARow) {
    for (const Time time : {20ms, 40ms}) {
        node_waited(1, "hall", time, 17ms);
        node_waited(0, "drive", time, 0ms);
    }
    EXPECT_FALSE(fault());
    node_waited(1, "hall", 60ms, 17ms);
    EXPECT_THAT(fault(), Optional(HasSubstr("hall")));
    EXPECT_EQ(worst_stall(), 51ms);
}

TEST_F(Punctual, AddsUpNeitherStallsApartNorThoseOfDifferentNodes) {
    for (Time time = 0s; time < 1s; time += 40ms) {
        for (const std::size_t node : {0U, 1U, 2U}) node_waited(node, "any", time, 19ms);
        for (const std::size_t node : {0U, 1U, 2U}) node_waited(node, "any", time + 20ms, 10ms);
    }
    EXPECT_FALSE(fault());
}

TEST_F(Punctual, VoidsAViolationDuringAStallThatIsSeenOnlyAfterwards) {
    violation(1s);
    node_waited(0, "drive", 1015ms, 18ms);
    EXPECT_THAT(fault(), Optional(HasSubstr("drive")));
}

TEST_F(Punctual, VoidsARunThatLostOneFrame) {
    frames_lost("vcan0", 0, "the link was down");
    EXPECT_FALSE(fault());
    frames_lost("vcan2", 1, "the link was down");
    EXPECT_THAT(fault(), Optional(HasSubstr("vcan2")));
    EXPECT_EQ(lost_frames(), 1U);
}

Frame numbered(std::uint32_t number) { return {FrameId::extended(0x100000 - number), 1, {1}}; }

/// A rig whose nodes have no power, and a socket with its far end.
struct Socketed : testing::Test {
    std::unique_ptr<FrameDevice> open_socket() {
        std::array<int, 2> ends{};
        EXPECT_EQ(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()), 0);
        const int room = 32768;
        EXPECT_EQ(setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room), 0);
        peer.emplace(Descriptor{ends[1]});
        return std::make_unique<CanSocket>(Descriptor{ends[0]});
    }

    void send(const Frame& frame) {
        EXPECT_EQ(peer->write(BusFrame::from(frame)), CanSocket::WriteResult::written);
    }

    std::vector<Frame> read_all() {
        std::vector<Frame> frames;
        while (const auto received = peer->read()) frames.push_back(received->frame.classic());
        return frames;
    }

    /// Until the test stops the simulator.
    void run_in_real_time() {
        rig.after(120s, [this] {
            ADD_FAILURE() << "the awaited frame never came";
            simulator.stop();
        });
        pacer.run([](Time, Duration) {});
    }

    RunSpec spec = reference_spec();
    Rig rig{spec};
    std::vector<std::unique_ptr<BuiltinNode>> nodes = mount_builtin_nodes(rig);
    sim::Subscription<plant::SafetyTrip> trips{
        rig.channels(), plant::safety_channel,
        [](const auto& trip) { ADD_FAILURE() << trip.value.monitor; }};
    sim::Simulator& simulator = rig.simulator();
    Pacer pacer{simulator};
    std::optional<CanSocket> peer;
};

struct Linked : Socketed {
    /// Far more than the socket holds.
    std::vector<Frame> flood() {
        std::vector<Frame> frames;
        for (std::uint32_t i = 0; i < 500; ++i)
            link.write(BusFrame::from(frames.emplace_back(numbered(i))));
        return frames;
    }

    std::vector<Frame> input;
    std::size_t awaited = 3;
    Link link{"vcan9", open_socket(), simulator, pacer, [this](const BusFrame& frame) {
                  input.push_back(frame.classic());
                  if (input.size() == awaited) simulator.stop();
              }};
};

TEST_F(Linked, CountsAnFdFrameAndNeverTakesItForAClassicOne) {
    const canfd_frame fd{.can_id = 0x100, .len = 1};
    send(numbered(0));
    EXPECT_EQ(write(peer->descriptor(), &fd, sizeof fd), CANFD_MTU);
    send(numbered(1));
    send(numbered(2));
    run_in_real_time();
    EXPECT_THAT(input, ElementsAre(numbered(0), numbered(1), numbered(2)));
    EXPECT_EQ(link.fd_frames(), 1U);
}

TEST_F(Linked, ReadsFramesInOrderAndKeepsErrorFramesApart) {
    link.write(BusFrame::from(numbered(9)));
    send(numbered(0));
    send({FrameId::from_raw(CAN_ERR_FLAG | CAN_ERR_BUSOFF), 8});
    send({FrameId::standard(0x100).as_remote(), 2});
    send(numbered(1));
    run_in_real_time();
    EXPECT_THAT(input, ElementsAre(numbered(0), Frame{FrameId::standard(0x100).as_remote(), 2},
                                   numbered(1)));
    EXPECT_EQ(link.error_frames(), 1U);
    EXPECT_THAT(link.last_error(), HasSubstr("bus-off"));
    EXPECT_EQ(link.lost(), 0U);
}

TEST_F(Linked, WritesEachFrameOnceAndInOrderThroughAFullQueue) {
    const std::vector<Frame> written = flood();
    std::vector<Frame> read = read_all();
    ASSERT_LT(read.size(), written.size());
    for (Time time = 1ms; time < Link::expiry; time += 1ms) {
        simulator.run_until(time);
        for (const Frame& frame : read_all()) read.push_back(frame);
    }
    EXPECT_EQ(read, written);
    EXPECT_EQ(link.lost(), 0U);
}

TEST_F(Linked, ReadsMoreThanABatchInOrder) {
    std::vector<Frame> sent;
    for (std::uint32_t i = 0; i < 2 * FrameDevice::batch_size + 5; ++i)
        send(sent.emplace_back(numbered(i)));
    awaited = sent.size();
    run_in_real_time();
    EXPECT_EQ(input, sent);
}

TEST_F(Linked, WritesAnInstantsFramesTogetherAndGoesOnWhereABatchStopped) {
    std::vector<Frame> written;
    std::vector<Frame> read;
    rig.after(1ms, [&] {
        written = flood();
        EXPECT_THAT(read_all(), IsEmpty());
    });
    for (Duration time = 3ms; time < Link::expiry; time += 2ms) {
        rig.after(time, [&] {
            for (const Frame& frame : read_all()) read.push_back(frame);
            if (read.size() >= written.size()) simulator.stop();
        });
    }
    rig.after(Link::expiry, [&] { simulator.stop(); });
    run_in_real_time();
    EXPECT_EQ(read, written);
    EXPECT_EQ(link.lost(), 0U);
}

TEST_F(Linked, CountsWhatExpiresAndSendsNothingStale) {
    const std::size_t written = flood().size();
    simulator.run_until(Link::expiry);
    EXPECT_EQ(link.lost(), 0U);
    link.write(BusFrame::from(numbered(999)));
    simulator.run_until(Link::expiry + 5ms);
    EXPECT_EQ(read_all().size() + link.lost(), written);
    simulator.run_until(1s);
    EXPECT_THAT(read_all(), ElementsAre(numbered(999)));
}

TEST_F(Linked, CountsAFrameThatMeetsADeadLink) {
    peer.reset();
    link.write(BusFrame::from(numbered(0)));
    simulator.run_until(1s);
    EXPECT_EQ(link.lost(), 1U);
}

struct Ported : Socketed {
    Port& open_port(Duration period, Link::OnFrame on_input) {
        BenchSpec declaring = spec.bench;
        declaring.periods = {{desired(1).id, period}};
        messages.emplace(spec.plant->messages(declaring));
        return port.emplace("vcan9", open_socket(), simulator, pacer, *messages,
                            std::move(on_input));
    }

    static Frame desired(int floor) { return msg::desired_floor().frame({Floor{floor}}); }

    std::optional<MessageSet> messages;
    std::optional<Port> port;
};

TEST_F(Ported, WritesAFrameOfTheBusWhenItEnds) {
    rig.connect(open_port(50ms, {}), "port");
    const Frame first = msg::emergency_brake().frame(false);
    const Time end = bit_times(frame_bits(first), spec.bitrate);
    simulator.run_until(end - 1ns);
    EXPECT_THAT(read_all(), IsEmpty());
    simulator.run_until(end);
    EXPECT_THAT(read_all(), ElementsAre(first));
}

TEST_F(Ported, PutsWhatItReadsOnTheBusAndDoesNotWriteItBack) {
    Bus bus{simulator, {spec.bitrate}};
    bus.connect(
        open_port(50ms, [&](const BusFrame&) { rig.after(1ms, [&] { simulator.stop(); }); }));
    send(numbered(0));
    run_in_real_time();
    EXPECT_EQ(bus.totals().frames, 1U);
    EXPECT_THAT(read_all(), IsEmpty());
}

TEST_F(Ported, ReplacesAWaitingFrameWithThatOfTheNextPeriod) {
    open_port(20ms, [&](const BusFrame& frame) {
        if (frame.classic() == desired(1)) rig.after(20ms, [&] { send(desired(2)); });
        if (frame.classic() == desired(2)) simulator.stop();
    });
    send(desired(1));
    run_in_real_time();
    EXPECT_EQ(port->losses().replaced, 1U);
    EXPECT_EQ(port->whole_offer()->classic(), desired(2));
}

TEST_F(Ported, KeepsBothFramesOfOnePeriod) {
    open_port(1h, [&](const BusFrame& frame) {
        if (frame.classic() == desired(2)) simulator.stop();
    });
    send(desired(1));
    send(desired(2));
    run_in_real_time();
    EXPECT_EQ(port->losses().replaced, 0U);
    EXPECT_EQ(port->whole_offer()->classic(), desired(1));
}

/// The wires of the `drive` and `hall` nodes are on the socket.
struct WirePorted : Socketed {
    void open_port(bool rest_without_refresh = true) {
        WirePort::Callbacks callbacks{
            .live = [this](NodeIndex node) { return node == drive || node == hall; },
            .heard =
                [this](NodeIndex /*node*/) {
                    heard.push_back(simulator.now());
                    on_heard();
                }};
        if (rest_without_refresh) {
            callbacks.timed_out = [this](const MessageInfo& wire) {
                rested.emplace_back(simulator.now(), wire.id);
            };
            callbacks.silent = [this](const MessageInfo& wire, Duration after) {
                silences.emplace_back(after, wire.id);
            };
        }
        port = &line.emplace("vcan9", open_socket(), pacer, simulator, rig.messages(), rig.wires(),
                             callbacks)
                    .port;
        for (const NodeIndex node : {drive, hall}) rig.wires().connect(node, *port);
    }

    void stop_soon() {
        rig.after(300ms, [this] { simulator.stop(); });
    }

    const NodeIndex drive = node_index(spec, "drive");
    const NodeIndex hall = node_index(spec, "hall");
    const Frame slow_up = msg::drive().wire().frame({Speed::slow, Direction::up});
    const Button button = up_button(front(3));
    std::function<void()> on_heard = [this] { stop_soon(); };
    std::vector<Time> heard;
    std::vector<std::pair<Time, FrameId>> rested;
    std::vector<std::pair<Duration, FrameId>> silences;
    std::optional<WireLine> line;
    WirePort* port = nullptr;
};

TEST_F(WirePorted, RestsAMotor250MillisecondsAfterItsLastRefresh) {
    open_port();
    on_heard = [&] {
        if (heard.size() == 1) rig.after(50ms, [&] { send(slow_up); });
        if (heard.size() == 2) stop_soon();
    };
    send(slow_up);
    run_in_real_time();
    ASSERT_FALSE(rested.empty());
    EXPECT_EQ(rested.back(), std::pair(heard.back() + 250ms, slow_up.id));
    EXPECT_FALSE(lift_of(rig).car().command());
    EXPECT_GT(lift_of(rig).car().position(), 0);
}

TEST_F(WirePorted, KeepsAMotorsCommandIfTheBenchFileSaysSo) {
    open_port(false);
    send(slow_up);
    run_in_real_time();
    EXPECT_DOUBLE_EQ(lift_of(rig).car().velocity(), 0.25);
}

TEST_F(WirePorted, KeepsALampLitAndIgnoresTheWiresOfOtherNodes) {
    open_port();
    send(msg::car_lantern(Direction::up).wire().frame(true));
    send(msg::drive().frame({Speed::slow, Direction::up}));
    send(msg::lamp(button).wire().frame(true));
    run_in_real_time();
    EXPECT_TRUE(lift_of(rig).panel().lit(button));
    EXPECT_TRUE(lift_of(rig).panel().lanterns_dark());
    EXPECT_FALSE(lift_of(rig).car().moving());
    EXPECT_THAT(rested, IsEmpty());
}

TEST_F(WirePorted, DoesNotBlameANodeForARestThatTheBenchCaused) {
    open_port();
    on_heard = [&] {
        rig.after(10ms, [&] { port->rest(drive); });
        stop_soon();
    };
    send(slow_up);
    run_in_real_time();
    EXPECT_FALSE(lift_of(rig).car().command());
    EXPECT_THAT(rested, IsEmpty());
}

TEST_F(WirePorted, ReportsANodesLongestSilentLampForAsLongAsItIsSilent) {
    open_port();
    on_heard = [] {};
    const Frame first = msg::lamp(button).wire().frame(false);
    const Frame second = msg::lamp(up_button(front(4))).wire().frame(false);
    port->take(first);
    simulator.run_until(1s);  // one refresh is lost
    port->take(first);
    port->take(second);
    simulator.run_until(2s);
    port->take(second);
    EXPECT_THAT(silences, IsEmpty());
    simulator.run_until(3s);
    EXPECT_THAT(silences, ElementsAre(std::pair{1250ms, first.id}, std::pair{1750ms, first.id}));
    silences.clear();
    port->rest(hall);
    simulator.run_until(9s);
    EXPECT_THAT(silences, IsEmpty());
}

TEST_F(WirePorted, SendsAChangeAtOnceAndRefreshesItEvery500Milliseconds) {
    open_port();
    simulator.run_until(100ms);
    const auto wire = msg::call(button).wire();
    EXPECT_THAT(read_all(), Contains(wire.frame(false)));
    lift_of(rig).panel().press(button);
    EXPECT_THAT(read_all(), ElementsAre(wire.frame(true)));
    simulator.run_until(499ms);
    EXPECT_THAT(read_all(), IsEmpty());
    simulator.run_until(500ms);
    EXPECT_THAT(read_all(), Contains(wire.frame(true)).Times(1));
}

TEST_F(WirePorted, SendsTheSpeedEvery10MillisecondsWhileTheCarMoves) {
    open_port();
    lift_of(rig).car().force_velocity(0.25);
    simulator.run_until(5ms);
    read_all();
    simulator.run_until(105ms);
    EXPECT_EQ(read_all(), std::vector(10, msg::drive_speed().wire().frame({250, Direction::up})));
}

}  // namespace
}  // namespace liftbench::bench
