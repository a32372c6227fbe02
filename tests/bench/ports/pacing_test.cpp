#include <algorithm>
#include <future>
#include <numeric>

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sched.h>

#include <liftbench/bench/os/batch_queue.hpp>
#include <liftbench/bench/os/priority.hpp>
#include <liftbench/bench/ports/lateness.hpp>

namespace liftbench::bench {
namespace {

using testing::ElementsAre;

void check_percentiles() {
    const auto any_size = rc::gen::apply(
        [](std::uint64_t bits, unsigned shift) {
            return static_cast<std::int64_t>(bits >> (1 + shift % 63));
        },
        rc::gen::arbitrary<std::uint64_t>(), rc::gen::arbitrary<unsigned>());
    auto times = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::int64_t>>(any_size));
    Lateness lateness;
    for (const std::int64_t time : times) lateness.add(Duration{time});
    std::ranges::sort(times);
    RC_ASSERT(lateness.worst().count() == times.back());
    for (const std::size_t percent : {50U, 99U, 100U}) {
        const std::int64_t exact = times[(times.size() * percent - 1) / 100];
        const std::int64_t excess = lateness.percentile(percent).count() - exact;
        RC_ASSERT(excess >= 0 && excess <= exact / 64);
    }
}

TEST(Lateness, GivesPercentilesAtMostASixtyFourthAboveThoseOfTheSortedTimes) {
    EXPECT_TRUE(rc::check(check_percentiles));
}

TEST(Lateness, OfNoInstantsIsNone) { EXPECT_EQ(Lateness{}.percentile(99), 0ns); }

using Numbers = std::vector<int>;

void add(BatchQueue<Numbers>& batches, int number) {
    batches.add([&](Numbers& numbers) { numbers.push_back(number); });
}

TEST(BatchQueue, CarriesEverythingOnceAndInOrderInBoundedBatches) {
    Numbers sent(20'003);
    std::iota(sent.begin(), sent.end(), 0);
    Numbers got;
    {
        BatchQueue<Numbers> batches{{.batch = 16, .most = 500}, [&](const Numbers& batch) {
                                        EXPECT_LE(batch.size(), 500U);
                                        got.insert(got.end(), batch.begin(), batch.end());
                                    }};
        for (const int number : sent) add(batches, number);
    }
    EXPECT_EQ(got, sent);
}

TEST(BatchQueue, TakesMoreWhileItsSinkIsStuck) {
    std::promise<void> stuck;
    std::promise<void> freed;
    std::vector<Numbers> got;
    BatchQueue<Numbers> batches{{.batch = 2, .most = 100}, [&](const Numbers& batch) {
                                    if (!batch.empty()) got.push_back(batch);
                                    if (batch != Numbers{0}) return;
                                    stuck.set_value();
                                    freed.get_future().wait();
                                }};
    add(batches, 0);
    batches.send();
    stuck.get_future().wait();
    for (const int number : {1, 2, 3, 4, 5}) add(batches, number);
    freed.set_value();
    batches.drain();
    EXPECT_THAT(got, ElementsAre(Numbers{0}, Numbers{1, 2, 3, 4, 5}));
}

TEST(BatchQueue, PassesOnWhatItsSinkThrows) {
    BatchQueue<Numbers> batches{{.batch = 2, .most = 100},
                                [](const Numbers& /*batch*/) { throw std::runtime_error{"full"}; }};
    EXPECT_THROW(batches.drain(), std::runtime_error);
}

int policy() { return sched_getscheduler(0) & ~SCHED_RESET_ON_FORK; }

/// Whether the calling thread comes to have that policy, while it does `meanwhile` over and over.
bool comes_to(int wanted, void (*meanwhile)()) {
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    while (policy() != wanted && std::chrono::steady_clock::now() < deadline) meanwhile();
    return policy() == wanted;
}

TEST(Priority, IsLostWhileTheThreadNeverSleepsAndIsNotInherited) {
    if (policy() != SCHED_OTHER) GTEST_SKIP() << "the tests were given a policy";
    {
        const Priority priority;
        if (!priority.held()) GTEST_SKIP() << "SCHED_FIFO is not allowed here";
        EXPECT_EQ(std::async(std::launch::async, policy).get(), SCHED_OTHER);
        EXPECT_TRUE(comes_to(SCHED_OTHER, [] {}));
        EXPECT_TRUE(comes_to(SCHED_FIFO, [] { std::this_thread::sleep_for(1ms); }));
    }
    EXPECT_EQ(policy(), SCHED_OTHER);
}

}  // namespace
}  // namespace liftbench::bench
