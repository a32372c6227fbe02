// Pins from the bench's side, through the emulator's process.

#include <gmock/gmock.h>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/nodes/emulated_node.hpp>
#include <liftbench/bench/run/emulation.hpp>

#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

TEST(EmulatedPins, AreDrivenAndWatchedWithTheirOwnTimes) {
    RunSpec run = resolve(of_lift());
    run.bench.nodes[0].placement = Placement::emulated;
    Rig rig{run};
    Emulation emulation{rig,
                        {.output = [](auto, auto) {},
                         .warn = [](const std::string& text) { ADD_FAILURE() << text; }}};
    Node& board = rig.node(0);
    std::vector<PinState> input;
    std::vector<PinState> transmit;
    board.watch_pin({'B', 0}, [&](const PinState& state) { input.push_back(state); });
    board.watch_pin({'A', 2}, [&](const PinState& state) { transmit.push_back(state); });
    rig.power_on(0, ResetCause::power);

    rig.simulator().run_until(1001us);
    board.drive_pin({'B', 0}, PinDrive::voltage(2.5));
    rig.simulator().run_until(300ms);
    EXPECT_THAT(input, testing::ElementsAre(PinState{.floating = true},
                                            PinState{1001us, true, false, 2.5, 1}));
    EXPECT_TRUE(transmit.back().high);

    board.power_off();
    rig.simulator().run_until(301ms);
    EXPECT_EQ(transmit.back(), (PinState{.time = 300ms, .floating = true}));
}

}  // namespace
}  // namespace liftbench::bench
