#include <gtest/gtest.h>

#include <liftbench/bench/nodes/io_clock.hpp>

namespace liftbench::bench {
namespace {

TEST(IoClock, KeepsDurationsThroughAWrapAndABetterPing) {
    IoClock clock{160'000'000};
    const Time first = clock.own_time(0xFFFF0000);
    clock.add_ping(1s, first, 1010ms);
    EXPECT_EQ(clock.time_of(first), 1005ms);

    const Time second = clock.own_time(0xFFFF0000 + 1'600'000);
    clock.add_ping(1011ms, second, 1013ms);
    EXPECT_EQ(second - first, 10ms);
    EXPECT_EQ(clock.time_of(second), 1012ms);
}

}  // namespace
}  // namespace liftbench::bench
