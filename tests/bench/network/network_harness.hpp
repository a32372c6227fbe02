#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/host/candump.hpp>

#include "support/files.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench::network_test {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

inline const std::string body_dbc = R"dbc(VERSION ""
BU_: ECM BCM Trailer
BO_ 256 Engine: 8 ECM
 SG_ Crc : 0|8@1+ (1,0) [0|255] "" BCM
 SG_ Alive : 8|4@1+ (1,0) [0|15] "" BCM
 SG_ Rpm : 16|16@1+ (0.25,0) [0|8000] "rpm" BCM
 SG_ Gear : 32|3@1+ (1,0) [0|4] "" BCM
 SG_ Temp : 47|8@0- (0.5,0) [-40|60] "degC" BCM
BO_ 512 Lamps: 4 BCM
 SG_ Sum : 0|8@1+ (1,0) [0|0] "" ECM
 SG_ Count : 8|4@1+ (1,0) [0|0] "" ECM
 SG_ Daytime : 16|1@1+ (1,0) [0|1] "" ECM
 SG_ Level : 24|8@1+ (1,0) [0|100] "%" ECM
BO_ 768 Door: 1 ECM
 SG_ Ajar : 0|8@1+ (1,0) [0|0] "" BCM
BO_ 1024 Pages: 2 ECM
 SG_ Page M : 0|8@1+ (1,0) [0|0] "" BCM
 SG_ Low m1 : 8|8@1+ (1,0) [0|0] "" BCM
 SG_ High m5 : 8|8@1+ (1,0) [0|0] "" BCM
BO_ 1280 Hitch: 1 Trailer
 SG_ Load : 0|8@1+ (1,0) [0|0] "kg" BCM
BO_ 1536 Lonely: 8 Vector__XXX
 SG_ Serial : 0|64@1+ (1,0) [0|0] "" BCM
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 10000;
BA_DEF_ SG_ "GenSigStartValue" INT 0 10000;
BA_ "GenMsgCycleTime" BO_ 256 10;
BA_ "GenMsgCycleTime" BO_ 512 20;
BA_ "GenMsgCycleTime" BO_ 1024 10;
BA_ "GenMsgCycleTime" BO_ 1280 50;
BA_ "GenMsgCycleTime" BO_ 1536 100;
BA_ "GenSigStartValue" SG_ 1280 Load 7;
VAL_ 256 Gear 0 "PARK" 1 "DRIVE" 2 "Not available" 7 "SNA";
VAL_ 512 Daytime 0 "OFF" 1 "ON";
VAL_ 512 Level 255 "SNA";
)dbc";

inline const std::string body_bench = R"(dbc: body.dbc
bitrate: 500k
messages:
  Engine: {counter: Alive, checksum: {signal: Crc, kind: e2e-p1, data_id: 0x123}}
  Lamps: {counter: Count, checksum: {signal: Sum, kind: sum}}
)";

inline const std::string tested_bcm =
    "nodes: {BCM: {library: bcm.so, diagnostics: {request: 0x7E0, response: 0x7E8}}}\n";

inline BusFrame frame_of(const std::string& text, BusIndex bus = 0) {
    BusFrame frame = parse_frame(text, {});
    frame.bus = bus;
    return frame;
}

/// Firmware that a test describes. It hears every standard ID.
class Ecu final : public Program, private firmware::EntryPoints, private BusEntryPoints {
public:
    struct Behaviour {
        Duration period = never;
        std::function<void(Ecu&, unsigned turn)> on_turn{};
        std::function<void(Ecu&, const BusFrame&)> on_frame{};
        bool version_2 = true;
    };

    explicit Ecu(Behaviour behaviour) : behaviour_{std::move(behaviour)} {}

    void send(const BusFrame& frame, Trigger trigger = Trigger::period) {
        if (frame.fd || frame.bus != 0) {
            bus_host_->send_whole(frame, trigger);
        } else {
            host_->send(frame.classic(), trigger);
        }
    }
    void say(const std::string& text) { send(frame_of(text), Trigger::event); }
    void log(std::string_view line) { host_->log(line); }

    Time now{0};
    bool restarted = false;
    std::map<std::string, int> notes;

private:
    bool start(const LiftbenchConfig& config, firmware::Host& host) override {
        host_ = &host;
        restarted = config.reset_cause != 0;
        for (std::uint32_t id = 0; id <= 0x7FF; ++id) host.listen(FrameId::standard(id));
        return true;
    }
    firmware::EntryPoints& entry_points() override { return *this; }
    BusEntryPoints* bus_entry_points() override { return behaviour_.version_2 ? this : nullptr; }
    void attach(BusHost& host) override { bus_host_ = &host; }
    void frame_received(const Frame& frame, Time time) override {
        whole_frame_received(BusFrame::from(frame), time);
    }
    void whole_frame_received(const BusFrame& frame, Time time) override {
        now = time;
        if (behaviour_.on_frame) behaviour_.on_frame(*this, frame);
    }
    void frame_sent(const Frame& /*frame*/, Time /*now*/) override {}
    void whole_frame_sent(const BusFrame& /*frame*/, Time /*now*/) override {}
    void wire_changed(const Frame& /*value*/, Time /*now*/) override {}
    Time poll(Time time) override {
        now = time;
        if (behaviour_.period == never) return never;
        if (now >= turns_ * behaviour_.period) behaviour_.on_turn(*this, turns_++);
        return turns_ * behaviour_.period;
    }

    Behaviour behaviour_;
    firmware::Host* host_ = nullptr;
    BusHost* bus_host_ = nullptr;
    unsigned turns_ = 0;
};

/// The message Lamps, with a right counter and checksum.
inline BusFrame lamps(unsigned count, bool daytime = false, std::uint8_t level = 0) {
    BusFrame frame{FrameId::standard(0x200), 4};
    frame.data = {0, static_cast<std::uint8_t>(count % 16),
                  daytime ? std::uint8_t{1} : std::uint8_t{0}, level};
    frame.data[0] = static_cast<std::uint8_t>(frame.data[1] + frame.data[2] + frame.data[3]);
    return frame;
}

/// A BCM that keeps its contract. Its lamps are on while the engine turns and has been heard within
/// `time_out`.
inline Ecu::Behaviour good_bcm(Duration time_out = 100ms) {
    return {20ms,
            [time_out](Ecu& ecu, unsigned turn) {
                ecu.send(lamps(turn, ecu.notes["turns"] != 0 &&
                                         ecu.now < ecu.notes["heard"] * 1ms + time_out));
            },
            [](Ecu& ecu, const BusFrame& frame) {
                if (frame.id != FrameId::standard(0x100)) return;
                ecu.notes["turns"] = frame.data[3];
                ecu.notes["heard"] = static_cast<int>(ecu.now / 1ms);
            }};
}

/// Runs scenarios on a bench from a DBC, and keeps what was on its buses.
class Network : public testing::Test, private Observer {
protected:
    RunSpec spec_of(const std::string& scenario, Options options = {}) {
        folder.write("body.dbc", dbc);
        options.bench = folder.write("bench.yaml", bench);
        RunSpec spec = resolve_runs(of_lift(options), {folder.write("s.yaml", scenario)}).at(0);
        for (NodeSpec& node : spec.bench.nodes) {
            if (node.builtin.library.empty()) continue;
            node.builtin = {
                [behaviour = ecus.at(node.name)] { return std::make_unique<Ecu>(behaviour); }};
        }
        return spec;
    }

    Result play(const std::string& scenario) {
        frames.clear();
        errors.clear();
        return run(spec_of(scenario), std::array<Observer*, 1>{this});
    }

    Result play_with(Ecu::Behaviour bcm, const std::string& scenario) {
        if (bench.find("nodes:") == std::string::npos) bench += tested_bcm;
        ecus["BCM"] = std::move(bcm);
        return play(scenario);
    }

    /// The error, from the name of its file on.
    std::string refusal(const std::string& scenario) {
        const std::string error = test::error_of([&] { spec_of(scenario); });
        return error.starts_with(folder.path().string())
                   ? error.substr(folder.path().string().size() + 1)
                   : error;
    }

    /// The delivered frames that begin so, and their times in whole milliseconds.
    std::vector<std::string> sent(const std::string& start) const {
        std::vector<std::string> texts;
        for (const auto& [time, frame] : frames) {
            if (format_frame(frame).starts_with(start)) texts.push_back(format_frame(frame));
        }
        return texts;
    }
    std::vector<int> times(const std::string& start) const {
        std::vector<int> all;
        for (const auto& [time, frame] : frames) {
            if (format_frame(frame).starts_with(start)) all.push_back(static_cast<int>(time / 1ms));
        }
        return all;
    }

    test::TempDir folder;
    std::string dbc = body_dbc;
    std::string bench = body_bench;
    std::map<std::string, Ecu::Behaviour> ecus{{"BCM", good_bcm()}};
    std::vector<std::pair<Time, BusFrame>> frames;
    std::vector<std::pair<std::string, BusError>> errors;

private:
    void frame(Time time, const BusFrame& frame, bool delivered) override {
        if (delivered) frames.emplace_back(time, frame);
    }
    void bus_error(Time /*time*/, std::string_view endpoint, const BusError& error) override {
        errors.emplace_back(endpoint, error);
    }
};

/// The verdict as a word, and then the reason and each error.
inline std::string outcome(const Result& result) {
    std::string text =
        std::array{"pass", "fail", "skipped", "invalid"}.at(index_of(result.verdict));
    if (!result.reason.empty()) text += ": " + result.reason;
    for (const Violation& violation : result.violations) {
        if (violation.severity == Severity::error)
            text += "\n" + violation.monitor + ": " + violation.detail;
    }
    return text;
}

inline auto fails_with(const std::string& text) {
    return AllOf(testing::StartsWith("fail\n"), HasSubstr(text));
}

}  // namespace liftbench::bench::network_test
