#include "targets.hpp"

#include <gtest/gtest.h>

#include <liftbench/plant/sim/random.hpp>

namespace liftbench::fuzz {
namespace {

// The long search is `tools/soak fuzz`. This shows that each target reaches its parser.
TEST(FuzzTargets, AcceptTheirSeedsAndRefuseSomeThatAreDamaged) {
    sim::RandomStream random{1, "damage"};
    for (const Target& target : targets()) {
        const std::vector<std::string> seeds = target.seeds();
        int refused = 0;
        for (const std::string& seed : {seeds.front(), seeds.back()}) {
            EXPECT_TRUE(target.accepts(seed)) << target.name << ": " << seed;
            // Most bytes of an image do not matter, so it takes more tries.
            for (int i = 0; i < (refused > 0 ? 10 : 200); ++i) {
                std::string damaged = seed;
                damaged[static_cast<std::size_t>(random.between(0, std::ssize(seed) - 1))] =
                    static_cast<char>(random.between(0, 255));
                refused += target.accepts(damaged) ? 0 : 1;
            }
        }
        EXPECT_GT(refused, 0) << target.name;
    }
}

}  // namespace
}  // namespace liftbench::fuzz
