#include <algorithm>
#include <array>
#include <bitset>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <linux/can.h>
#include <linux/can/error.h>
#include <rapidcheck/gtest.h>
#include <sys/socket.h>

#include <liftbench/can_db/core/frame_bits.hpp>
#include <liftbench/can_db/core/send_queue.hpp>
#include <liftbench/can_db/host/can_socket.hpp>
#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/error_frame.hpp>
#include <liftbench/can_db/host/response_time.hpp>

#include "fixtures.hpp"
#include "support/files.hpp"

namespace liftbench {
namespace {

using std::chrono::microseconds;
using test::oracle;
using test::Table;
using testing::ElementsAre;

/// From `least` to `most`, both included, however small the test case is.
int pick(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Reads `123#AB` and `00000123#R2`.
Frame parse(const std::string& text) {
    const std::size_t hash = text.find('#');
    const auto number = static_cast<std::uint32_t>(std::stoul(text.substr(0, hash), nullptr, 16));
    Frame frame{hash == 3 ? FrameId::standard(number) : FrameId::extended(number)};
    const std::string data = text.substr(hash + 1);
    if (data.starts_with('R')) {
        return {frame.id.as_remote(), static_cast<std::uint8_t>(std::stoi("0" + data.substr(1)))};
    }
    for (std::size_t i = 0; i < data.size(); i += 2) {
        frame.data.at(frame.length++) =
            static_cast<std::uint8_t>(std::stoi(data.substr(i, 2), nullptr, 16));
    }
    return frame;
}

TEST(FrameBits, EqualEveryReferenceLength) {
    if (!exists(test::shared_dir())) GTEST_SKIP() << "no reference files in " << test::shared_dir();
    const Table rows = oracle("frame_bits.tsv");
    ASSERT_EQ(rows.size(), 448);
    for (const auto& row : rows) EXPECT_EQ(frame_bits(parse(row[0])), std::stoi(row[1])) << row[0];
}

// The lengths are those of can-utils' can_frame_length with CFL_EXACT.
TEST(FrameBits, CountStuffBitsAndIntermission) {
    EXPECT_EQ(frame_bits(parse("000#")), 53);
    EXPECT_EQ(frame_bits(parse("7FF#")), 50);
    EXPECT_EQ(frame_bits(parse("555#")), 48);
}

TEST(FrameBits, TakeWholeNanosecondsRoundedUp) {
    EXPECT_EQ(bit_times(90, 250'000), 360us);
    EXPECT_EQ(bit_times(1, 300'000), 3334ns);
}

/// Mostly IDs that share their first 11 bits, where the formats' order is decided.
FrameId any_id() {
    const auto base = static_cast<std::uint32_t>(pick(0, 3) == 0 ? pick(0, 0x7FF) : pick(0, 1));
    const auto rest = static_cast<std::uint32_t>(pick(0, 1) == 0 ? pick(0, 0x3FFFF) : pick(0, 1));
    const FrameId id =
        pick(0, 1) == 0 ? FrameId::standard(base) : FrameId::extended(base << 18 | rest);
    return pick(0, 2) == 0 ? id.as_remote() : id;
}

RC_GTEST_PROP(FrameBits, LieBetweenTheUnstuffedAndTheWorstCase, ()) {
    Frame frame{any_id(), static_cast<std::uint8_t>(pick(0, 8))};
    const int sent = frame.id.is_remote() ? 0 : frame.length;
    std::generate_n(frame.data.begin(), sent, [] { return *rc::gen::arbitrary<std::uint8_t>(); });
    RC_ASSERT(frame_bits(frame) >= (frame.id.is_extended() ? 67 : 47) + 8 * sent);
    RC_ASSERT(frame_bits(frame) <= (frame.id.is_extended() ? 80 : 55) + 10 * sent);
}

/// The bits that arbitrate, as ISO 11898-1 orders them. A 0 is dominant.
std::string bits_on_the_wire(FrameId id) {
    std::string bits;
    for (int i = id.is_extended() ? 28 : 10; i >= 0; --i) {
        bits += (id.number() >> i & 1U) != 0 ? '1' : '0';
    }
    bits += id.is_remote() ? '1' : '0';
    return id.is_extended() ? bits.insert(11, "11") : bits + '0';
}

/// ISO 11898-1, a bit at a time.
int bits_one_by_one(const Frame& frame) {
    std::string bits = '0' + bits_on_the_wire(frame.id) + (frame.id.is_extended() ? "00" : "0");
    bits += std::bitset<4>{frame.length}.to_string();
    for (std::size_t i = 0; i < frame.length && !frame.id.is_remote(); ++i)
        bits += std::bitset<8>{frame.data[i]}.to_string();
    unsigned crc = 0;
    for (const char bit : bits)
        crc = (crc << 1 & 0x7FFFU) ^ ((bit == '1') != (crc >= 0x4000U) ? 0x4599U : 0U);
    std::string sent;
    for (const char bit : bits + std::bitset<15>{crc}.to_string()) {
        sent += bit;
        if (sent.ends_with(std::string(5, bit))) sent += bit == '1' ? '0' : '1';
    }
    return static_cast<int>(sent.size()) + 13;
}

RC_GTEST_PROP(FrameBits, EqualACountOfTheBitsOneByOne, ()) {
    for (int i = 0; i < 20; ++i) {
        Frame frame{any_id(), static_cast<std::uint8_t>(pick(0, 8))};
        std::generate_n(frame.data.begin(), frame.id.is_remote() ? 0 : frame.length, [] {
            return static_cast<std::uint8_t>(pick(0, 1) == 0 ? pick(0, 255) : 255 * pick(0, 1));
        });
        RC_ASSERT(frame_bits(frame) == bits_one_by_one(frame));
    }
}

RC_GTEST_PROP(ArbitrationKey, OrdersFramesAsTheWireDoes, ()) {
    for (int i = 0; i < 10; ++i) {
        const FrameId a = any_id();
        const FrameId b = any_id();
        RC_ASSERT((a.arbitration_key() < b.arbitration_key()) ==
                  (bits_on_the_wire(a) < bits_on_the_wire(b)));
        RC_ASSERT((a.arbitration_key() == b.arbitration_key()) == (a == b));
    }
}

TEST(FrameId, IsInvalidBeyondItsWidth) {
    EXPECT_TRUE(FrameId::standard(0x7FF).valid());
    EXPECT_FALSE(FrameId::standard(0x800).valid());
    EXPECT_TRUE(FrameId::extended(0x1FFFFFFF).valid());
    EXPECT_FALSE(FrameId::extended(0x20000000).valid());
}

/// A send queue as a plain list, oldest first.
struct NaiveQueue {
    using Entry = std::pair<Frame, Trigger>;
    static constexpr std::size_t capacity = 5;

    auto periodic(FrameId id) {
        return std::ranges::find_if(waiting, [&](const Entry& entry) {
            return entry.first.id == id && entry.second == Trigger::period;
        });
    }
    auto best() {
        return std::ranges::min_element(waiting, {},
                                        [](const Entry& entry) { return entry.first.id.number(); });
    }
    bool push(const Frame& frame, Trigger trigger) {
        if (trigger == Trigger::period && periodic(frame.id) != waiting.end()) {
            waiting.erase(periodic(frame.id));
            ++losses.replaced;
        } else if (waiting.size() + (sending ? 1 : 0) == capacity) {
            ++losses.overflowed;
            return false;
        }
        waiting.emplace_back(frame, trigger);
        return true;
    }
    void finish(SendResult result) {
        const Entry entry = *std::exchange(sending, std::nullopt);
        if (result == SendResult::sent) return;
        if (entry.second == Trigger::period && periodic(entry.first.id) != waiting.end()) {
            ++losses.replaced;
        } else {
            waiting.insert(waiting.begin(), entry);
        }
    }

    std::vector<Entry> waiting;
    std::optional<Entry> sending;
    SendLosses losses;
};

RC_GTEST_PROP(SendQueue, BehavesAsAPlainList, ()) {
    std::array<SendQueue::Entry, NaiveQueue::capacity> storage;
    SendQueue queue{storage};
    NaiveQueue model;
    for (std::uint8_t step = 0; step < 60; ++step) {
        if (pick(0, 1) == 0) {
            const Frame frame{FrameId::extended(static_cast<std::uint32_t>(pick(1, 3))), 1, {step}};
            const auto trigger = static_cast<Trigger>(pick(0, 1));
            const bool accepted = queue.push(frame, trigger);
            const bool expected = model.push(frame, trigger);
            RC_ASSERT(accepted == expected);
        } else if (model.sending) {
            const auto result = static_cast<SendResult>(pick(0, 1));
            const bool same = *queue.finish(result) == model.sending->first;
            RC_ASSERT(same);
            model.finish(result);
        } else if (!model.waiting.empty()) {
            queue.start();
            model.sending = *model.best();
            model.waiting.erase(model.best());
        }
        RC_ASSERT((queue.best() == nullptr) == model.waiting.empty());
        if (!model.waiting.empty()) RC_ASSERT(queue.best()->data[0] == model.best()->first.data[0]);
        RC_ASSERT(queue.losses().replaced == model.losses.replaced);
        RC_ASSERT(queue.losses().overflowed == model.losses.overflowed);
    }
}

TEST(SendQueue, ReplacesAFailedPeriodicFrameByItsSuccessor) {
    std::array<SendQueue::Entry, 4> storage;
    SendQueue queue{storage};
    queue.push(parse("100#01"), Trigger::period);
    queue.start();
    queue.push(parse("100#02"), Trigger::period);
    queue.finish(SendResult::failed);
    EXPECT_EQ(*queue.best(), parse("100#02"));
    EXPECT_EQ(queue.losses().replaced, 1);
}

TEST(SendQueue, ForgetsTheFrameOnTheWireWhenCleared) {
    std::array<SendQueue::Entry, 4> storage;
    SendQueue queue{storage};
    queue.push(parse("100#01"), Trigger::event);
    queue.start();
    queue.clear();
    EXPECT_EQ(queue.finish(SendResult::failed), nullptr);
    EXPECT_EQ(queue.best(), nullptr);
}

/// Checks one column of a table whose rows are in order of priority.
void expect_responses(const Table& rows, std::size_t period, std::size_t column, ResponseEnd end) {
    std::vector<PeriodicMessage> messages;
    for (const auto& row : rows) {
        messages.push_back({FrameId::standard(static_cast<std::uint32_t>(messages.size())),
                            std::stoi(row[2]), microseconds{std::stoi(row[period])}});
    }
    const auto bitrate = static_cast<std::uint32_t>(std::stoi(rows[0][1]));
    const auto responses = response_times(messages, bitrate, end);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        EXPECT_EQ(responses[i], microseconds{std::stoi(rows[i][column])}) << rows[i][0];
    }
}

TEST(ResponseTimes, EqualTheReferenceTables) {
    if (!exists(test::shared_dir())) GTEST_SKIP() << "no reference files in " << test::shared_dir();
    const Table davis = oracle("response_times_davis.tsv");
    const Table broster = oracle("response_times_broster.tsv");
    ASSERT_EQ(davis.size(), 3);
    ASSERT_EQ(broster.size(), 12);
    expect_responses(davis, 5, 7, ResponseEnd::intermission);
    expect_responses(broster, 3, 4, ResponseEnd::end_of_frame);
    expect_responses(broster, 3, 5, ResponseEnd::intermission);
}

// The counter-example of Davis, Burns, Bril and Lukkien (2007). The first instance takes 3 ms.
TEST(ResponseTimes, FindTheWorstCaseInALaterInstance) {
    const std::vector<PeriodicMessage> messages{{FrameId::standard(1), 7, 2500us},
                                                {FrameId::standard(2), 7, 3500us},
                                                {FrameId::standard(3), 7, 3500us}};
    EXPECT_THAT(response_times(messages, 125'000), ElementsAre(2ms, 3ms, 3500us));
}

TEST(ResponseTimes, HaveNoBoundWhereTheBusIsFull) {
    const std::vector<PeriodicMessage> messages{{FrameId::standard(1), 7, 2ms},
                                                {FrameId::standard(2), 7, 1500us}};
    EXPECT_THAT(response_times(messages, 125'000), ElementsAre(2ms, std::nullopt));
}

TEST(ResponseTimes, IncludeJitterAndEachFrameOfAPeriod) {
    const std::vector<PeriodicMessage> messages{{FrameId::standard(1), 7, 10ms, 0ms, 2},
                                                {FrameId::standard(2), 7, 10ms, 4ms}};
    EXPECT_THAT(response_times(messages, 125'000), ElementsAre(3ms, 7ms));
}

std::vector<std::string> late_in_course_building(std::uint32_t bitrate) {
    const MessageSet table = lift_messages(test::course_layout(), test::six_nodes());
    const auto responses = table.response_times({{{bitrate}}});
    std::vector<std::string> late;
    for (const MessageInfo& message : table.network()) {
        if (message.periodic() && responses[table.row(message)].value_or(never) > message.period) {
            late.push_back(name_of(message.id));
        }
    }
    return late;
}

TEST(ResponseTimes, MeetEveryPeriodOfTheCourseBuildingDownTo200Kbit) {
    EXPECT_THAT(late_in_course_building(250'000), testing::IsEmpty());
    EXPECT_THAT(late_in_course_building(200'000), testing::IsEmpty());
}

TEST(ResponseTimes, MissLevelsPeriodAt125Kbit) {
    EXPECT_THAT(late_in_course_building(125'000), testing::Contains("Level_Down"));
}

TEST(Candump, AppendsOneLogLineAFrame) {
    std::string log;
    append_candump_line(log, 1250ms, "vcan0", BusFrame::from(parse("00000702#01")));
    append_candump_line(log, 1999ns, "can0", BusFrame::from(parse("07B#")));
    append_candump_line(log, 100h, "can0", BusFrame::from(parse("1FFFFFFF#0123456789ABCDEF")));
    append_candump_line(log, 0s, "can0", BusFrame::from(parse("123#R")));
    append_candump_line(log, 0s, "can0", BusFrame::from(parse("00000123#R8")));
    EXPECT_EQ(log,
              "(0000000001.250000) vcan0 00000702#01\n"
              "(0000000000.000001) can0 07B#\n"
              "(0000360000.000000) can0 1FFFFFFF#0123456789ABCDEF\n"
              "(0000000000.000000) can0 123#R\n"
              "(0000000000.000000) can0 00000123#R8\n");
}

/// Two sockets joined to each other, which needs no CAN in the kernel.
class CanSockets : public testing::Test {
protected:
    void SetUp() override {
        std::array<int, 2> ends{};
        ASSERT_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends.data()), 0);
        near_.emplace(Descriptor{ends[0]});
        far_.emplace(Descriptor{ends[1]});
    }
    std::optional<CanSocket::Received> pass(const can_frame& raw) {
        EXPECT_EQ(send(far_->descriptor(), &raw, sizeof raw, 0), sizeof raw);
        return near_->read();
    }

    std::optional<CanSocket> near_;
    std::optional<CanSocket> far_;
};

TEST_F(CanSockets, CarryEveryKindOfFrameInOrderWithAStamp) {
    const std::array texts{"00000702#01", "7FF#0123456789ABCDEF", "123#R4", "1FFFFFFF#R", "000#"};
    for (const char* text : texts) {
        EXPECT_EQ(far_->write(BusFrame::from(parse(text))), CanSocket::WriteResult::written);
    }
    for (const char* text : texts) {
        const auto received = near_->read();
        ASSERT_TRUE(received);
        EXPECT_EQ(received->frame.classic(), parse(text));
        EXPECT_FALSE(received->error_frame);
        EXPECT_TRUE(received->stamp);
    }
    EXPECT_FALSE(near_->read());
    EXPECT_FALSE(far_->read());
}

TEST_F(CanSockets, DropBytesPastTheLength) {
    can_frame raw{};
    raw.can_id = 0x123;
    raw.can_dlc = 1;
    std::ranges::fill(raw.data, 0xAA);
    EXPECT_EQ(pass(raw).value().frame.classic(), parse("123#AA"));
}

TEST_F(CanSockets, TellErrorFramesApart) {
    can_frame raw{};
    raw.can_id = CAN_ERR_FLAG | CAN_ERR_ACK | CAN_ERR_BUSOFF;
    const CanSocket::Received received = pass(raw).value();
    EXPECT_TRUE(received.error_frame);
    EXPECT_EQ(describe_error_frame(received.frame.classic()), "no acknowledgement, bus-off");
}

TEST(ErrorFrames, SayWhichProblemTheControllerHas) {
    const auto words = [](canid_t classes, Payload data) {
        return describe_error_frame({FrameId::from_raw(classes), 8, data});
    };
    EXPECT_EQ(words(CAN_ERR_CRTL, {}), "controller problem");
    EXPECT_EQ(words(CAN_ERR_CRTL, {0, 0x01}), "receive overflow");
    EXPECT_EQ(words(CAN_ERR_CRTL, {0, 0x06}),
              "transmit overflow, at the warning level from receive errors");
    EXPECT_EQ(words(CAN_ERR_CRTL, {0, 0x20}), "error-passive from transmit errors");
    EXPECT_EQ(words(CAN_ERR_CRTL, {0, 0x30}), "error-passive");
    EXPECT_EQ(words(CAN_ERR_CRTL, {0, 0x40}), "error-active");
    EXPECT_EQ(words(CAN_ERR_PROT | CAN_ERR_BUSERROR, {0, 0, 0x04}), "stuff error, bus error");
    EXPECT_EQ(words(CAN_ERR_PROT, {0, 0, 0, 0x08}), "CRC error");
    EXPECT_EQ(words(CAN_ERR_TRX, {0, 0, 0, 0, 0x47}), "CANH shorted to ground, CANL not connected");
}

TEST(ErrorFrames, TellARecoveryFromANewError) {
    const Frame warning{FrameId::from_raw(CAN_ERR_CRTL | CAN_ERR_BUSERROR), 8, {0, 0x08}};
    EXPECT_TRUE(reports_new_error(warning, ControllerState::active));
    EXPECT_TRUE(reports_new_error(warning, ControllerState::warning));
    EXPECT_FALSE(reports_new_error(warning, ControllerState::passive));
    EXPECT_FALSE(reports_new_error({FrameId::from_raw(CAN_ERR_LOSTARB)}, ControllerState::active));
    EXPECT_TRUE(reports_new_error({FrameId::from_raw(CAN_ERR_ACK)}, ControllerState::passive));
}

TEST_F(CanSockets, ReportAFullQueueWithoutBlocking) {
    auto result = CanSocket::WriteResult::written;
    for (int i = 0; i < 100'000 && result == CanSocket::WriteResult::written; ++i) {
        result = near_->write(BusFrame::from(parse("100#")));
    }
    EXPECT_EQ(result, CanSocket::WriteResult::queue_full);
}

TEST_F(CanSockets, ReportALinkThatIsGone) {
    far_.reset();
    EXPECT_EQ(near_->write(BusFrame::from(parse("100#"))), CanSocket::WriteResult::link_down);
}

}  // namespace
}  // namespace liftbench
