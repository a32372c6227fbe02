#include <span>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <liftbench/can_db/host/bus_demand.hpp>

#include "support/pick.hpp"

namespace liftbench {
namespace {

TEST(BusDemand, IsTheSumOverTheSendersAddedSoFar) {
    EXPECT_TRUE(rc::check([] {
        std::vector<BusDemand::Sender> senders(static_cast<std::size_t>(pick(1, 8)));
        for (BusDemand::Sender& sender : senders)
            sender = {Duration{pick(1, 40)}, Duration{pick(0, 90)}, Duration{pick(1, 9)}};
        BusDemand demand{senders};
        for (std::size_t count = 1; count <= senders.size(); ++count) {
            demand.add_up_to(count);
            const Duration window{pick(1, 200)};
            Duration sum{0};
            for (const BusDemand::Sender& sender : std::span{senders}.first(count)) {
                for (Duration due = -sender.jitter; due < window; due += sender.period)
                    sum += sender.time;
            }
            RC_ASSERT(demand.within(window) == sum);
        }
    }));
}

}  // namespace
}  // namespace liftbench
