#include <array>
#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include <liftbench/bench/lift/speed_trace.hpp>
#include <liftbench/bench/nodes/builtin_node.hpp>
#include <liftbench/bench/replay/recorded_bench.hpp>
#include <liftbench/bench/replay/replay.hpp>
#include <liftbench/bench/results/recorder.hpp>
#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/lift/names.hpp>

#include "bench/scenario/scenario_harness.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench::replay {
namespace {

using Kind = Difference::Kind;
using testing::HasSubstr;

/// May change an output, and says whether it is made.
using Flaw = std::function<bool(Frame& output, Time clock)>;

class FlawedFirmware final : public firmware::Firmware, private firmware::Host {
public:
    explicit FlawedFirmware(Flaw flaw) : flaw_{std::move(flaw)} {}

    bool start(const firmware::Config& config, Host& host) override {
        host_ = &host;
        return inner_->start(config, *this);
    }
    void frame_received(const Frame& frame, Time now) override {
        inner_->frame_received(frame, now_ = now);
    }
    void frame_sent(const Frame& frame, Time now) override {
        inner_->frame_sent(frame, now_ = now);
    }
    void wire_changed(const Frame& value, Time now) override {
        inner_->wire_changed(value, now_ = now);
    }
    Time poll(Time now) override { return inner_->poll(now_ = now); }

private:
    bool send(const Frame& frame, Trigger trigger) override {
        Frame output = frame;
        return !flaw_(output, now_) || host_->send(output, trigger);
    }
    void write_wire(const Frame& value) override {
        Frame output = value;
        if (flaw_(output, now_)) host_->write_wire(output);
    }
    void listen(FrameId id) override { host_->listen(id); }
    void request_poll() override { host_->request_poll(); }

    Flaw flaw_;
    std::unique_ptr<Firmware> inner_ = make_reference_firmware();
    Host* host_ = nullptr;
    Time now_{0};
};

std::string record(const std::string& yaml, const Options& options = {}) {
    const test::TempDir folder;
    const RunSpec spec = scenario_spec(yaml, options);
    Recorder recorder{folder.path() / "r", spec};
    recorder.finish(run(spec, std::array<Observer*, 1>{&recorder}));
    std::ifstream file{folder.path() / "r", std::ios::binary};
    return {std::istreambuf_iterator<char>{file}, {}};
}

/// As a release before the amounts of faults were recorded would have written it.
std::string without_amounts(const std::string& recording) {
    std::istringstream input{recording};
    RecordingReader reader{input, "r", lift_type()};
    const test::TempDir folder;
    RecordingWriter writer{folder.path() / "r", reader.header()};
    while (std::optional<recorded::Entry> entry = reader.next()) {
        if (auto* fault = std::get_if<recorded::Fault>(&entry->what))
            *fault = {fault->text, fault->active};
        writer.add(*entry);
    }
    writer.drain();
    std::ifstream file{folder.path() / "r", std::ios::binary};
    return {std::istreambuf_iterator<char>{file}, {}};
}

/// Where it begins.
std::size_t last_record(const std::string& recording) {
    for (std::size_t at = 8;;) {
        const std::size_t begins = at;
        std::size_t size = 0;
        for (unsigned shift = 0, more = 0x80; more != 0; shift += 7) {
            const auto byte = static_cast<unsigned char>(recording.at(at++));
            size |= std::size_t{byte & 0x7FU} << shift;
            more = byte & 0x80U;
        }
        at += size;
        if (at == recording.size()) return begins;
    }
}

Report play_node(const std::string& recording, const std::string& node, const Flaw& flaw = {}) {
    std::istringstream input{recording};
    RecordingReader reader{input, "r", lift_type(), RecordingReader::Prelude::keep};
    Request request{.file = "r", .run = recorded_bench(reader.header(), "r")};
    request.node = find_node(request.run.bench, node);
    request.firmware = request.run.bench.nodes[request.node];
    if (flaw)
        request.firmware.builtin.firmware = [flaw] {
            return program_of(std::make_unique<FlawedFirmware>(flaw));
        };
    SpeedTrace speed{building_of(request.run).ratings(), "r"};
    return play(reader, request, speed);
}

std::string verdict(const Report& report) {
    if (!report.difference) return "same";
    return name_of(report.difference->id) + " at " + std::to_string(report.played / 1ms);
}

const std::string& troubled_trip() {
    static const std::string recording = record(R"(
passengers: [0s 0 FRONT 3 FRONT, 1s 1 FRONT 2 BACK]
duration: 5s
faults:
  - {drop: "*", percent: 30}
  - {clock_drift: [drive, hall], by: 2.3%, from: 100ms, for: 3s}
  - {late: [drive, door-front], by: 1300us, from: 200ms, for: 4s}
  - {delay: "*", by: 40ms, from: 500ms, for: 300ms}
  - {delay: "*", by: 130ms, from: 700ms, for: 300ms}
  - {bus_errors: [drive, car], from: 1500ms, for: 150ms}
  - {babble: car, from: 2s, for: 250ms}
  - {babble: door-front, id: DoorMotor_Front_Left, every: 7ms, from: 2500ms, for: 100ms}
  - {reset: "*", from: 3333ms}
steps: [wait: 4s, {power_off: [drive, hall], for: 200ms}, press: CarCall_4_Front, wait: 700ms]
)");
    return recording;
}

TEST(Replay, EveryNodeIsTheSameWithoutToleranceThroughEveryKindOfFault) {
    for (const char* node : {"drive", "dispatcher", "door-front", "door-back", "car", "hall"}) {
        const Report report = play_node(troubled_trip(), node);
        EXPECT_EQ(verdict(report), "same") << node;
        EXPECT_EQ(report.tolerance, 0s);
        EXPECT_GT(report.frames, 100U);
        EXPECT_GE(report.starts, 2U);
    }
}

TEST(Replay, OneFrameThatIsMissingIsFoundThoughItWasDelayed) {
    const Report report = play_node(troubled_trip(), "door-back", [](Frame& output, Time clock) {
        return output.id != msg::door_motor(Hallway::back, Side::left).id || clock != 600ms;
    });
    EXPECT_EQ(report.difference.value().kind, Kind::missing);
    EXPECT_THAT(report.played, testing::AllOf(testing::Ge(640ms), testing::Lt(660ms)));
}

TEST(Replay, ADifferenceAfterAResetIsToldOnBothClocks) {
    const Report report = play_node(troubled_trip(), "car", [](Frame& output, Time /*clock*/) {
        return output != msg::lamp(Button{{Floor{4}, Hallway::front}}).wire().frame(true);
    });
    EXPECT_EQ(verdict(report), "Wire_CarLight_4_Front at 4000");
    EXPECT_EQ(std::pair(report.starts, report.difference->clock), std::pair(2U, Time{667ms}));
    EXPECT_EQ(name_of(report.inputs.back().frame.id), "Wire_CarCall_4_Front");
}

TEST(Replay, AFrameOfAnIdThatWasNeverRecordedIsExtra) {
    const Report report = play_node(troubled_trip(), "dispatcher", [](Frame& output, Time clock) {
        if (clock == 300ms) output.id = FrameId::standard(0x123);
        return true;
    });
    EXPECT_EQ(std::pair(report.difference.value().kind, report.played),
              std::pair(Kind::extra, Time{300ms}));
}

TEST(Replay, ASpeedThatIsOffByAMillimetreASecondIsFound) {
    const Report report = play_node(troubled_trip(), "drive", [](Frame& output, Time /*clock*/) {
        if (output.id == msg::drive_speed().id && output.data[0] != 0) output.data[0] ^= 1;
        return true;
    });
    EXPECT_THAT(verdict(report), testing::StartsWith("DriveSpeed at "));
}

TEST(Replay, TheOutputWithWhichARunEndsIsCompared) {
    const std::string recording = record(R"(
steps: [wait: 200ms, press: HallCall_1_Front_Up, {expect: wire.DoorMotor_Front_Left == OPEN, within: 2s}]
)");
    EXPECT_EQ(verdict(play_node(recording, "door-front")), "same");
    const Report report = play_node(recording, "door-front", [](Frame& output, Time /*clock*/) {
        return !is_wire(output.id) || output.data[0] == 0;
    });
    EXPECT_THAT(verdict(report), testing::StartsWith("Wire_DoorMotor_Front_"));
}

TEST(Replay, ASpeedThatJumpsIsNotSeenComing) {
    for (const char* building : {"course", "classic"}) {
        const std::string recording = record(R"(
passengers: [0s 0 FRONT 3 FRONT]
duration: 3s
faults: [{clock_drift: drive, by: -1.7%}, {stick: DriveSpeed, from: 700ms, for: 300ms}]
steps: [wait: 2s, force: 0.6m/s, wait: 500ms]
)",
                                             {.building = building});
        EXPECT_EQ(verdict(play_node(recording, "drive")), "same") << building;
    }
}

TEST(Replay, ARecordingThatIsCutShortIsPlayedAsFarAsItGoes) {
    const std::string whole = record("steps: [press: CarCall_3_Front, wait: 10s]");
    const std::size_t in_last_batch = last_record(whole) - 100;
    const Report report = play_node(whole.substr(0, in_last_batch), "drive");
    EXPECT_EQ(verdict(report), "same");
    EXPECT_THAT(report.played, testing::AllOf(testing::Gt(5s), testing::Lt(10s)));
    EXPECT_THAT(report.notes, testing::ElementsAre(HasSubstr("cut short")));

    std::string damaged = whole;
    damaged[in_last_batch] ^= 1;
    EXPECT_THAT(test::error_of([&] { play_node(damaged, "drive"); }),
                HasSubstr("is damaged after"));
}

TEST(Replay, ARecordingIsPlayedUntilAFaultWhoseAmountItLacks) {
    const Report report = play_node(without_amounts(troubled_trip()), "car");
    EXPECT_EQ(std::pair(verdict(report), report.played),
              std::pair(std::string{"same"}, Time{500ms}));
    EXPECT_THAT(report.notes, testing::ElementsAre(HasSubstr("lacks the amount of \"delay *\"")));
}

TEST(Replay, ANodeThatIsOffThroughoutIsNotCalledTheSame) {
    const std::string recording = record("faults: [power_off: hall]\nsteps: [wait: 100ms]");
    EXPECT_THAT(test::error_of([&] { play_node(recording, "hall"); }),
                HasSubstr("the node is off throughout"));
}

}  // namespace
}  // namespace liftbench::bench::replay
