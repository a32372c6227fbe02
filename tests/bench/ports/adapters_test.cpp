// Mock adapters through a run. The simulator's clock drives both the bench and the mock.

#include <future>

#include <gmock/gmock.h>

#include <liftbench/bench/flash/adapter_check.hpp>
#include <liftbench/bench/ports/adapter_setup.hpp>
#include <liftbench/bench/ports/adapter_watch.hpp>
#include <liftbench/bench/ports/slcan_adapter.hpp>
#include <liftbench/bench/rig/result.hpp>

#include "mock_adapters.hpp"
#include "support/files.hpp"

namespace liftbench::bench {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Optional;

/// Steps the mock while a call blocks, and returns what that does.
template <typename Action>
auto while_stepping(mock::SerialAdapter& mock, Action action) {
    auto result = std::async(std::launch::async, action);
    while (result.wait_for(100us) != std::future_status::ready) mock.step();
    return result.get();
}

std::unique_ptr<Adapter> plug_in(mock::SerialAdapter& mock, Duration patience) {
    auto adapter = std::make_unique<SlcanAdapter>(mock.path);
    while_stepping(mock, [&] { adapter->open_channel(250'000, patience); });
    mock.step();
    return adapter;
}

std::unique_ptr<Adapter> plug_in(mock::Usbtin& mock) { return plug_in(mock, 60s); }
std::unique_ptr<Adapter> plug_in(mock::Canable& mock) { return plug_in(mock, 0s); }
std::unique_ptr<Adapter> plug_in(mock::CandleLight& mock) { return mock.adapter(); }

/// The bench sends a numbered frame each millisecond, by turns on three IDs.
template <typename Mock>
struct Desk : testing::Test {
    Desk() {
        std::unique_ptr<Adapter> opened = plug_in(mock);
        adapter = opened.get();
        link.emplace("port", std::move(opened), simulator, pacer, [](const BusFrame&) {});
        watch.emplace(*link, *adapter,
                      AdapterWatch::Callbacks{
                          .invalid = [this](const std::string& why) { invalid.push_back(why); },
                          .unacknowledged = [this] { blamed_the_board = true; },
                          .error = [this](const std::string& text) { log.push_back(text); }});
        simulator.run_until(24h);  // so that the wall clock is never ahead
        watch->start();
        run(300ms);
    }

    // An adapter that has gone is not waited for.
    ~Desk() override {
        if constexpr (std::is_base_of_v<mock::SerialAdapter, Mock>) {
            mock.unplug();
            link->drain();
        }
    }

    void send() {
        const auto number = static_cast<std::uint32_t>(sent.size());
        link->write(BusFrame::from(sent.emplace_back(
            Frame{FrameId::standard(0x100 + number % 3),
                  2,
                  {static_cast<std::uint8_t>(number >> 8), static_cast<std::uint8_t>(number)}})));
    }

    void run(Duration length, bool sending = true) {
        for (const Time end = simulator.now() + length; simulator.now() < end;) {
            if (sending) send();
            mock.step();
            link->drain();
            simulator.run_until(simulator.now() + 1ms);
            if (simulator.now() % 20ms == 0ms) watch->supervise(simulator.now(), boards_up);
        }
    }

    void cut_power(Duration length) {
        mock.board_on = boards_up = false;
        run(length);
        mock.board_on = true;
        run(20ms);
        boards_up = true;
        run(500ms);
    }

    /// Other traffic keeps the adapter from sending, while the board is still heard.
    void crowd_out(Duration length) {
        mock.frames_per_ms = 0;
        run(length);
        mock.frames_per_ms = 2;
        run(500ms);
    }

    RealTimeFigures finish() {
        run(50ms, false);
        watch->finish(false);
        RealTimeFigures figures{.lost_frames = link->lost(), .error_frames = link->error_frames()};
        watch->correct(figures);
        return figures;
    }

    /// No frame came twice, and none after a later one of its ID.
    void expect_order() const {
        std::map<std::uint32_t, int> last;
        for (const Frame& frame : mock.carried) {
            const int number = frame.data[0] << 8 | frame.data[1];
            const auto [entry, first] = last.try_emplace(frame.id.raw(), number);
            ASSERT_TRUE(first || number > entry->second) << number;
            entry->second = number;
        }
    }

    std::size_t missing() const { return sent.size() - mock.carried.size(); }

    Mock mock;
    sim::Simulator simulator;
    Pacer pacer{simulator};
    Adapter* adapter = nullptr;
    std::optional<Link> link;
    std::optional<AdapterWatch> watch;
    bool boards_up = true;
    bool blamed_the_board = false;
    std::vector<Frame> sent;
    std::vector<std::string> invalid;
    std::vector<std::string> log;
};

using OnUsbtin = Desk<mock::Usbtin>;
using OnCanable = Desk<mock::Canable>;
using OnCandleLight = Desk<mock::CandleLight>;

TEST_F(OnUsbtin, AQuietRunHasNoLossAndNoError) {
    const RealTimeFigures figures = finish();
    EXPECT_EQ(mock.carried, sent);
    EXPECT_THAT(figures.lost_frames, Optional(0U));
    EXPECT_THAT(figures.error_frames, Optional(0U));
    EXPECT_THAT(figures.uncounted, IsEmpty());
}

TEST_F(OnUsbtin, APowerCutOfTheLoneBoardLeavesTheRunValid) {
    cut_power(1500ms);
    EXPECT_THAT(finish().lost_frames, Optional(0U));
    EXPECT_THAT(invalid, IsEmpty());
    EXPECT_FALSE(blamed_the_board);
    EXPECT_GT(mock.bells, 0);
    EXPECT_THAT(log, ElementsAre("error-passive", "at the warning level", "error-active"));
    EXPECT_GT(link->expired(), 1300U);
    EXPECT_EQ(missing(), link->expired());
    expect_order();
}

TEST_F(OnUsbtin, ABoardThatGoesUnaskedIsBlamed) {
    mock.board_on = false;
    run(1200ms);
    EXPECT_TRUE(blamed_the_board);
    EXPECT_THAT(invalid, IsEmpty());
}

TEST_F(OnUsbtin, AQueueThatIsFullForAMomentLosesNothing) {
    crowd_out(40ms);
    EXPECT_THAT(finish().lost_frames, Optional(0U));
    EXPECT_GT(mock.bells, 0);
    EXPECT_EQ(missing(), 0U);
    EXPECT_THAT(invalid, IsEmpty());
    expect_order();
}

TEST_F(OnUsbtin, AQueueThatStaysFullMakesTheRunInvalid) {
    crowd_out(300ms);
    EXPECT_THAT(finish().lost_frames, Optional(AllOf(Gt(0U), missing())));
    EXPECT_THAT(invalid, Contains(HasSubstr("its transmit queue stayed full")));
    EXPECT_FALSE(blamed_the_board);
    expect_order();
}

TEST_F(OnUsbtin, BusOffBetweenTwoPollsMakesTheRunInvalid) {
    run(30ms);
    mock.transmit_errors = 256;
    run(500ms);
    EXPECT_EQ(finish().lost_frames, std::nullopt);
    EXPECT_THAT(invalid, ElementsAre(HasSubstr("port went bus-off")));
    EXPECT_THAT(log, ElementsAre("bus-off", "error-active", HasSubstr("by itself")));
}

TEST_F(OnUsbtin, EachOverrunIsALoss) {
    for (int i = 0; i < 2; ++i) {
        mock.overran = true;
        run(200ms);
    }
    EXPECT_THAT(finish().lost_frames, Optional(2U));
    EXPECT_THAT(invalid, ElementsAre(HasSubstr("the adapter overran")));
    EXPECT_THAT(log, Contains("receive overflow"));
}

TEST_F(OnCanable, APowerCutOfTheLoneBoardLeavesTheRunValid) {
    cut_power(1500ms);
    finish();
    EXPECT_THAT(invalid, IsEmpty());
    EXPECT_FALSE(blamed_the_board);
    EXPECT_EQ(mock.carried.back(), sent.back());
    expect_order();
}

TEST_F(OnCanable, AFullQueueIsNeverReportedAsNoLoss) {
    crowd_out(300ms);
    const RealTimeFigures figures = finish();
    EXPECT_GT(mock.dropped, 0);
    EXPECT_EQ(figures.lost_frames, std::nullopt);
    EXPECT_EQ(figures.error_frames, std::nullopt);
    EXPECT_THAT(figures.uncounted, ElementsAre("port does not report a full transmit queue, "
                                               "receive overruns or bus errors"));
}

TEST_F(OnCanable, BusOffIsFoundByARestart) {
    mock.transmit_errors = 256;
    run(100ms);
    EXPECT_TRUE(while_stepping(mock, [&] { return adapter->has_gone_deaf(0s, 60s); }));
}

TEST_F(OnCanable, NeitherALiveBusNorADeadBoardIsTakenForBusOff) {
    EXPECT_FALSE(while_stepping(mock, [&] { return adapter->has_gone_deaf(60s, 60s); }));
    mock.board_on = false;
    run(100ms);
    EXPECT_FALSE(while_stepping(mock, [&] { return adapter->has_gone_deaf(0s, 20ms); }));
}

TEST_F(OnCandleLight, APowerCutOfTheLoneBoardLeavesTheRunValid) {
    cut_power(1500ms);
    const RealTimeFigures figures = finish();
    EXPECT_THAT(invalid, IsEmpty());
    EXPECT_FALSE(blamed_the_board);
    EXPECT_THAT(log, ElementsAre(HasSubstr("error-passive from transmit errors"),
                                 HasSubstr("warning level"), HasSubstr("error-active")));
    EXPECT_THAT(figures.error_frames, Optional(3U));
    EXPECT_THAT(figures.uncounted, ElementsAre("port does not report receive overruns"));
    EXPECT_EQ(missing(), link->expired());
    expect_order();
}

TEST_F(OnCandleLight, AQueueThatIsFullForAMomentLosesNothing) {
    crowd_out(60ms);
    finish();
    EXPECT_EQ(missing(), 0U);
    EXPECT_THAT(invalid, IsEmpty());
    expect_order();
}

TEST_F(OnCandleLight, AQueueThatStaysFullMakesTheRunInvalid) {
    crowd_out(300ms);
    EXPECT_THAT(finish().lost_frames, Optional(AllOf(Gt(0U), missing())));
    EXPECT_THAT(invalid, Contains(HasSubstr("its transmit queue stayed full")));
}

TEST_F(OnCandleLight, BusOffMakesTheRunInvalidAndIsLeftToTheFirmware) {
    mock.transmit_errors = 256;
    run(600ms);
    finish();
    EXPECT_THAT(invalid.at(0), HasSubstr("port went bus-off"));
    EXPECT_THAT(log, ElementsAre("bus-off", "controller restarted", HasSubstr("by itself")));
    EXPECT_EQ(mock.stops, 0);
    EXPECT_EQ(mock.carried.back(), sent.back());
}

TEST_F(OnCandleLight, FirmwareThatStaysBusOffHasItsLinkRestartedByRootAlone) {
    mock.recovers = false;
    mock.transmit_errors = 256;
    run(400ms);
    EXPECT_THAT(log.back(), HasSubstr("the bench has restarted it"));
    EXPECT_EQ(mock.stops, 1);
    mock.is_root = false;
    mock.transmit_errors = 256;
    run(400ms);
    EXPECT_THAT(log.back(), HasSubstr("stays so until `sudo liftbench up`"));
}

TEST_F(OnCandleLight, BusOffAfterTheLastSupervisionStillCounts) {
    mock.transmit_errors = 256;
    run(2ms);
    watch->finish(false);
    EXPECT_THAT(invalid, ElementsAre(HasSubstr("went bus-off")));
}

BusFrame window_frame(std::uint32_t id) { return {FrameId::standard(id)}; }

TEST(SendWindow, NarrowsToOneFrameOnARefusalAndWidensAgain) {
    SendWindow window;
    window.expect_answers();
    window.sent(window_frame(1));
    EXPECT_FALSE(window.has_room_for(window_frame(1)));
    EXPECT_TRUE(window.has_room_for(window_frame(2)));
    EXPECT_EQ(window.refused(), window_frame(1));
    window.sent(window_frame(1));
    EXPECT_FALSE(window.has_room_for(window_frame(2)));
    window.taken();
    window.sent(window_frame(2));
    EXPECT_TRUE(window.has_room_for(window_frame(3)));
    EXPECT_EQ(window.lost(), 0U);
}

TEST(SendWindow, CountsARefusedFrameThatALaterOneOfItsIdHasPassed) {
    SendWindow window;
    window.sent(window_frame(1));
    window.sent(window_frame(1));
    EXPECT_EQ(window.refused(), std::nullopt);
    EXPECT_EQ(window.lost(), 1U);
}

TEST(SendWindow, OpensForGoodIfTheFirstAnswerNeverComes) {
    SendWindow window;
    for (std::size_t i = 0; i < FrameDevice::most_unanswered; ++i) window.sent(window_frame(1));
    EXPECT_FALSE(window.has_room_for(window_frame(1)));
    window.supervise(1s);
    window.supervise(1s + SendWindow::wait_for_first_answer);
    EXPECT_TRUE(window.has_room_for(window_frame(1)));
    EXPECT_FALSE(window.knows_losses());
    EXPECT_EQ(window.lost(), 0U);
}

TEST(SendWindow, CountsAFrameWhoseAnswerIsLost) {
    SendWindow window;
    window.expect_answers();
    window.sent(window_frame(1));
    window.supervise(1s);
    window.supervise(1s + SendWindow::longest_wait - 1ms);
    EXPECT_EQ(window.lost(), 0U);
    window.supervise(1s + SendWindow::longest_wait);
    EXPECT_EQ(window.lost(), 1U);
    EXPECT_TRUE(window.has_room_for(window_frame(1)));
}

struct AdapterSetUp : testing::Test, mock::CandleLight {
    const BitRates rates{250'000};
};

TEST_F(AdapterSetUp, GivesRestartMsOnlyToADriverThatCanRestart) {
    for (const auto& [name, delay] : std::map<std::string, std::uint32_t>{
             {"gs_usb", 0}, {"slcan", 0}, {"can", 0}, {"", 0}, {"peak_usb", 100}}) {
        settings = {.restart_ms = 50};
        set_up_adapter(*driver(name), rates);
        EXPECT_TRUE(settings.up) << name;
        EXPECT_EQ(settings.restart_ms, delay) << name;
    }
    EXPECT_THAT(describe_settings(*driver()), HasSubstr("it recovers by itself"));
}

TEST_F(AdapterSetUp, ClearsEachModeThatLosesFramesAndNothingElseJoinsIt) {
    for (const int each : {CAN_CTRLMODE_LISTENONLY, CAN_CTRLMODE_LOOPBACK, CAN_CTRLMODE_ONE_SHOT,
                           CAN_CTRLMODE_PRESUME_ACK}) {
        settings.modes = static_cast<std::uint32_t>(each | CAN_CTRLMODE_3_SAMPLES);
        EXPECT_THAT(test::error_of([&] { join_adapter(*driver(), rates); }),
                    HasSubstr("change that with `sudo liftbench up`"));
        set_up_adapter(*driver(), rates);
        EXPECT_EQ(settings.modes, std::uint32_t{CAN_CTRLMODE_3_SAMPLES});
        EXPECT_TRUE(settings.up);
    }
}

TEST_F(AdapterSetUp, ClearsOldErrorCountsAndKeepsTheBitTiming) {
    set_up_adapter(*driver(), rates);
    EXPECT_EQ(stops, 0);
    for (const int count : {5, 128, 256}) {
        transmit_errors = count;
        set_up_adapter(*driver(), rates);
        EXPECT_EQ(transmit_errors, 0);
    }
    EXPECT_EQ(rates_set, 0);
}

TEST_F(AdapterSetUp, SaysWhatItCouldNotClear) {
    is_root = false;
    transmit_errors = 128;
    EXPECT_THAT(test::error_of([&] { set_up_adapter(*driver(), rates); }),
                HasSubstr("can0 is error-passive; it cannot be started"));
}

struct DoctorOnCandleLight : testing::Test, mock::CandleLight {
    DoctorOnCandleLight() { steps_when_read = true; }

    /// Leaves the adapter with a count from before the port is opened.
    void count_earlier(int errors) {
        transmit_errors = errors;
        for (const auto earlier = adapter(); earlier->read();) {
        }
    }

    std::string verdict(std::string (*examine)(PortBus&, const Adapter&)) {
        PortBus bus{"can0", adapter()};
        try {
            return "good: " + examine(bus, *bus.adapter());
        } catch (const UserError& error) {
            return error.what();
        }
    }
};

TEST_F(DoctorOnCandleLight, PassesAGoodBusWhateverTheOldCount) {
    for (const int count : {0, 127, 255}) {
        count_earlier(count);
        EXPECT_THAT(verdict(examine_acknowledgement),
                    HasSubstr("good: can0: another node is on the bus, and the adapter reports no "
                              "errors, but does not report receive overruns"));
    }
}

TEST_F(DoctorOnCandleLight, FailsABoardThatIsHeardButAcknowledgesNothing) {
    board_acknowledges = false;
    for (const int count : {0, 128}) {
        count_earlier(count);
        EXPECT_THAT(verdict(examine_acknowledgement), testing::StartsWith("can0: nobody ack"));
    }
}

TEST_F(DoctorOnCandleLight, TellsOldErrorsFromNewOnesWhereItMaySendNothing) {
    count_earlier(128);
    EXPECT_THAT(verdict(examine_errors), HasSubstr("good: can0 is error-passive from earlier use"));
    count_earlier(0);
    board_acknowledges = false;
    queue.push_back(heartbeat);
    EXPECT_THAT(verdict(examine_errors), testing::StartsWith("can0 reports error-passive"));
}

TEST(DoctorOnCanable, NeverSaysThatThereAreNoErrors) {
    mock::Canable mock;
    PortBus bus{"tty", plug_in(mock)};
    EXPECT_THAT(while_stepping(mock, [&] { return examine_errors(bus, *bus.adapter()); }),
                AllOf(HasSubstr("does not report"), Not(HasSubstr("no errors"))));
}

TEST(FlashingOnUsbtin, SendsEachFrameOfABlockOnceAndInOrder) {
    mock::Usbtin mock;
    PortBus bus{"tty", plug_in(mock)};
    std::vector<Frame> block(20);
    for (std::uint8_t i = 0; i < 20; ++i) block[i] = {FrameId::standard(0x7E0), 1, {i}};
    const auto send = [&](std::size_t from, std::size_t to) {
        return while_stepping(mock, [&] {
            for (const Frame& frame : std::span{block}.subspan(from, to - from)) {
                while (!bus.send(frame)) {
                }
            }
        });
    };
    mock.frames_per_ms = 0;
    send(0, 3);
    EXPECT_FALSE(while_stepping(mock, [&] { return bus.send(block[3]); }));
    mock.frames_per_ms = 1;
    send(3, block.size());
    while (!mock.queue.empty()) mock.step();
    EXPECT_EQ(mock.carried, block);
}

}  // namespace
}  // namespace liftbench::bench
