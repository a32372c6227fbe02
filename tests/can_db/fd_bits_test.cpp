#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <liftbench/can_db/host/fd_bits.hpp>
#include <liftbench/can_db/host/response_time.hpp>

#include "fixtures.hpp"
#include "support/pick.hpp"

namespace liftbench {
namespace {

/// ID 0x42 with the bytes 00 01 02 and so on.
FdBits counting_fd_bits(bool extended, bool brs, int length) {
    BusFrame frame{extended ? FrameId::extended(0x42) : FrameId::standard(0x42),
                   static_cast<std::uint8_t>(length), 0, true, brs};
    std::iota(frame.data.begin(), frame.data.begin() + length, 0);
    return fd_bits(frame);
}

// From a capture of a PEAK adapter in sigrok-dumps, can_fd_ext_brs_8.sr.
TEST(FdBits, AreThoseOfACapturedFrame) {
    EXPECT_EQ(counting_fd_bits(true, true, 8).time(1'000'000, 2'000'000), 52us + 53us);
}

TEST(FdBits, EqualTheReferenceTable) {
    if (!exists(test::shared_dir())) GTEST_SKIP() << "no reference files in " << test::shared_dir();
    const test::Table rows = test::oracle("fd_frames.tsv");
    ASSERT_EQ(rows.size(), 8);
    for (const auto& row : rows) {
        const FdBits bits = counting_fd_bits(row[2] == "1", row[3] == "1", std::stoi(row[4]));
        EXPECT_EQ(bits.nominal, std::stoi(row[8])) << row[0];
        EXPECT_EQ(bits.data, std::stoi(row[9])) << row[0];
    }
}

TEST(FdBits, NeverExceedTheWorstCaseOfTheAnalysis) {
    EXPECT_TRUE(rc::check([] {
        const auto number = static_cast<std::uint32_t>(pick(0, 1) * pick(0, 0x7FF));
        BusFrame frame{
            pick(0, 1) == 0 ? FrameId::standard(number) : FrameId::extended(number << pick(0, 18)),
            fd_lengths.at(static_cast<std::size_t>(pick(0, 15))),
            0,
            true,
            pick(0, 1) == 0,
            pick(0, 1) == 0};
        // Runs of four equal bits bring the most stuff bits.
        std::fill_n(frame.data.begin(), frame.length,
                    static_cast<std::uint8_t>(0xF0F0 >> pick(0, 7)));
        const PeriodicMessage message{.id = frame.id,
                                      .length = frame.length,
                                      .fd = true,
                                      .data_bitrate = frame.switches_bitrate ? 2'000'000U : 0U};
        RC_ASSERT(fd_bits(frame).time(500'000, 2'000'000) <= worst_case_time(message, 500'000));
    }));
}

}  // namespace
}  // namespace liftbench
