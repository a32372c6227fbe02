#include <algorithm>
#include <vector>

#include <gtest/gtest.h>
#include <unistd.h>

#include <liftbench/bench/nodes/cpu_waits.hpp>

namespace liftbench::bench {

namespace {

TEST(CpuWaits, ReportsEverySampleInOrderWhileTheProgramsChange) {
    std::vector<Time> reported;
    CpuWaits waits{
        1, [&](std::size_t /*node*/, Time time, Duration /*waited*/) { reported.push_back(time); }};
    for (Time time{0}; reported.size() < 200; ++time) {
        waits.watch(0, time.count() % 2 == 0 ? getpid() : getppid());
        waits.sample(time);
    }
    waits.finish();
    EXPECT_EQ(reported.size(), 201U);
    EXPECT_TRUE(std::ranges::is_sorted(reported));
}

}  // namespace

}  // namespace liftbench::bench
