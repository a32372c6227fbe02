#include "tank.hpp"

#include <fstream>

#include <gmock/gmock.h>
#include <hunt.pb.h>

#include <liftbench/bench/config/proto_json.hpp>
#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/hunt/hunt.hpp>
#include <liftbench/bench/os/workers.hpp>
#include <liftbench/bench/replay/recorded_bench.hpp>
#include <liftbench/bench/replay/replay.hpp>
#include <liftbench/bench/results/recorder.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/bench/results/result_text.hpp>
#include <liftbench/bench/run/run.hpp>
#include <liftbench/can_db/support/quantity.hpp>

#include "support/files.hpp"

namespace liftbench::tank {

namespace {

using namespace bench;
using testing::HasSubstr;

const char* const refill = R"(
steps:
  - drain: 30%
  - {expect: wire.Pump, within: 50ms}
  - {expect: plant.level >= 79% and not wire.Pump, within: 4s}
  - {expect: bus.Level == 80%, for: 1s}
)";
const char* const lose_the_level =
    "steps: [drain: 10%, wait: 0.1s, {drop: Level, burst: true, for: 5s}, wait: 6s]";

struct TankBench : testing::Test {
    static Options options(const std::string& firmware) {
        return {.plant = &tank_type(), .building = firmware};
    }

    RunSpec spec_of(const std::string& yaml, const std::string& firmware = "careful") const {
        return resolve_runs(options(firmware), {folder.write("s.yaml", yaml)}).at(0);
    }

    schema::Hunt hunted(const std::string& firmware) const {
        const std::string envelope =
            folder.write("e.yaml",
                         "length: 60s\nfailures: {at_once: 1}\nstimuli: [drain: 60%]\nfaults: "
                         "[{drop: Level, burst: true, for: 5s}, {reset: pump, for: 1s}]\n");
        const hunt::Settings settings{.options = options(firmware),
                                      .model = tank_hunt_model,
                                      .envelope = envelope,
                                      .budget = {.runs = 40},
                                      .lanes = 2,
                                      .out = folder.path() / firmware};
        catch_interrupts();
        schema::Hunt result;
        from_json(hunt::hunt(settings, "tank").json, {}, result);
        return result;
    }

    test::TempDir folder;
};

TEST_F(TankBench, RunsAScenarioOfItsOwnStepsAndSignals) {
    const Result result = run(spec_of(refill));
    EXPECT_EQ(result.verdict, Verdict::pass) << summarise(result);
    // From 20% to 79.5%, which the sensor calls 80, and then the second for which that holds.
    EXPECT_NEAR(to_seconds(result.duration), 59.5 / 20 + 1, 0.05);
}

TEST_F(TankBench, FailsOnlyTheFirmwareThatLetsItRunOver) {
    EXPECT_EQ(run(spec_of(lose_the_level)).verdict, Verdict::pass);
    const Result result = run(spec_of(lose_the_level, "trusting"));
    EXPECT_EQ(result.verdict, Verdict::fail);
    ASSERT_EQ(result.violations.size(), 1U);
    EXPECT_EQ(result.violations[0].monitor, "overflow");
    EXPECT_NEAR(to_seconds(result.violations[0].time), 60.0 / 20, 0.03);
}

TEST_F(TankBench, KnowsNoneOfTheLiftsKeysOrSignals) {
    EXPECT_THAT(test::error_of([&] { spec_of("steps: [press: CarCall_1_Front]"); }),
                HasSubstr("unknown key \"press\""));
    EXPECT_THAT(test::error_of([&] { spec_of("passengers: demo"); }),
                HasSubstr("unknown key \"passengers\""));
    EXPECT_THAT(test::error_of([&] { spec_of("steps: [expect: plant.floor == 1]"); }),
                HasSubstr("the plant has no \"floor\""));
}

TEST_F(TankBench, RecordsARunThatCanBeShownAndReplayed) {
    const RunSpec spec = spec_of(lose_the_level);
    Recorder recorder{folder.path() / "r.lbr", spec};
    ASSERT_EQ(recorder.finish(run(spec, std::array<Observer*, 1>{&recorder})), std::nullopt);

    std::ifstream file{folder.path() / "r.lbr", std::ios::binary};
    RecordingReader reader{file, "r", tank_type()};
    RecordingText text{reader.header(), false};
    std::string shown = text.header_lines();
    while (const auto entry = reader.next()) shown += text.line(*entry);
    EXPECT_THAT(shown, HasSubstr("node pump (builtin): PumpControl"));
    EXPECT_THAT(shown, HasSubstr("120#28            Level 40 %, from the plant"));
    EXPECT_THAT(shown, HasSubstr("520#01            Pump true"));

    const auto differs = [&](const std::string& firmware) {
        std::ifstream input{folder.path() / "r.lbr", std::ios::binary};
        RecordingReader again{input, "r", tank_type(), RecordingReader::Prelude::keep};
        replay::Request request{.file = "r", .run = replay::recorded_bench(again.header(), "r")};
        request.firmware = request.run.bench.nodes[0];
        request.firmware.builtin.firmware = [plant = tank_type().load(firmware, "")] {
            return plant->reference_firmware();
        };
        replay::WireTrace none;
        return replay::play(again, request, none).difference.has_value();
    };
    EXPECT_FALSE(differs("careful"));
    EXPECT_TRUE(differs("trusting"));
}

TEST_F(TankBench, AHuntFindsTheOverflowAndShrinksItToAScenario) {
    EXPECT_EQ(hunted("careful").verdict(), schema::Hunt::pass);

    const schema::Hunt result = hunted("trusting");
    ASSERT_EQ(result.failures_size(), 1);
    EXPECT_EQ(result.failures(0).monitor(), "overflow");
    EXPECT_TRUE(result.failures(0).shrunk());
    const std::string file = folder.path() / "trusting" / result.failures(0).file();
    EXPECT_EQ(run(resolve_runs(options("trusting"), {file}).at(0)).verdict, Verdict::fail);
    EXPECT_EQ(run(resolve_runs(options("careful"), {file}).at(0)).verdict, Verdict::pass);
}

}  // namespace

}  // namespace liftbench::tank
