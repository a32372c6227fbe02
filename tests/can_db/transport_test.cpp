#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <liftbench/can_db/core/crc32.hpp>
#include <liftbench/can_db/core/isotp.hpp>
#include <liftbench/can_db/core/slcan.hpp>

namespace liftbench {
namespace {

using Bytes = std::vector<std::uint8_t>;

TEST(Crc32, GivesTheCheckValueOfItsCatalogue) {
    EXPECT_EQ(crc32(Bytes{'1', '2', '3', '4', '5', '6', '7', '8', '9'}), 0xCBF43926);
}

RC_GTEST_PROP(Slcan, ReadsBackWhatItWrites,
              (bool extended, bool remote, std::uint32_t number, Payload data)) {
    const FrameId id =
        extended ? FrameId::extended(number & 0x1FFFFFFF) : FrameId::standard(number & 0x7FF);
    Frame frame{remote ? id.as_remote() : id, static_cast<std::uint8_t>(number % 9)};
    if (!remote) std::copy_n(data.begin(), frame.length, frame.data.begin());
    LineSplitter<32> lines;
    std::optional<std::string_view> line;
    const SlcanText text{frame};
    for (const char byte : text.view()) line = lines.feed(byte);
    RC_ASSERT(line && parse_slcan(*line) == frame);
}

TEST(Slcan, TakesSmallLettersAndTimeStampsButNoOtherText) {
    const Frame frame{FrameId::standard(0x1AB), 1, {0xCD}};
    EXPECT_TRUE(SlcanText{frame}.view() == "t1AB1CD\r");
    EXPECT_TRUE(parse_slcan("t1ab1cd") == frame);
    EXPECT_TRUE(parse_slcan("t1AB1CDEA5F") == frame);
    for (const char* line :
         {"", "t", "t1AB1C", "t1AB1CD0", "t8000", "t1AB9", "T200000000", "the end", "t1AB1CDxxxx"})
        EXPECT_FALSE(parse_slcan(line)) << line;
}

struct IsoTpPair {
    /// Until neither has a frame. Returns what the receiver got.
    Bytes carry(const Bytes& message, int lose = -1) {
        Bytes got;
        sender.send(message);
        for (bool busy = true; busy;) {
            const auto forth = sender.next_frame(now);
            if (forth && lose-- != 0)
                std::ranges::copy(receiver.receive(*forth, now), std::back_inserter(got));
            const auto returned = receiver.next_frame(now);
            if (returned) sender.receive(*returned, now);
            busy = forth || returned;
        }
        return got;
    }

    Time now{0};
    std::array<std::uint8_t, 8> small{};
    std::array<std::uint8_t, 2000> large{};
    IsoTp sender{FrameId::standard(1), small};
    IsoTp receiver{FrameId::standard(2), large};
};

RC_GTEST_PROP(IsoTp, CarriesAnyMessageAndNeverOneThatLostAFrame, ()) {
    const auto size = *rc::gen::inRange<std::size_t>(1, 2001);
    const auto message = *rc::gen::container<Bytes>(size, rc::gen::arbitrary<std::uint8_t>());
    IsoTpPair pair;
    RC_ASSERT(
        pair.carry(message, *rc::gen::inRange(0, size <= 7 ? 1 : static_cast<int>(size / 7 + 1)))
            .empty());
    RC_ASSERT(pair.carry(message) == message);
}

TEST(IsoTp, RefusesAMessageThatOutgrowsItsBuffer) {
    EXPECT_TRUE(IsoTpPair{}.carry(Bytes(2001)).empty());
}

TEST(IsoTp, KeepsTheSeparationAndBlockSizeThatItIsGiven) {
    IsoTpPair pair;
    const Bytes message(100);
    pair.sender.send(message);
    ASSERT_TRUE(pair.sender.next_frame(0ms));
    pair.sender.receive({FrameId::standard(2), 3, {0x30, 2, 0xF5}}, 1ms);
    EXPECT_TRUE(pair.sender.next_frame(1ms));
    EXPECT_FALSE(pair.sender.next_frame(1499us));
    EXPECT_TRUE(pair.sender.next_frame(1500us));
    EXPECT_FALSE(pair.sender.next_frame(10ms));
}

}  // namespace
}  // namespace liftbench
