#include <cstdint>
#include <fstream>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/results/recording_text.hpp>
#include <liftbench/bench/results/recording_writer.hpp>
#include <liftbench/bench/results/result_text.hpp>
#include <liftbench/can_db/lift/names.hpp>

#include "support/files.hpp"
#include "support/lift_run.hpp"

namespace liftbench::bench {
namespace {

using recorded::Entry;
using testing::HasSubstr;
using Ending = RecordingReader::Ending;

recorded::Header small_header() {
    plant::Building building{
        .name = "small",
        .layout = {3, 4000, {0b111, 0b010}},
        .drive =
            {.fast = 0.001, .slow = 0.002, .level = 0.003, .acceleration = 0.004, .jerk = 0.005},
        .hoistway = {.levelling = true, .floor_zone = 0.006, .mark_spacing = 0.007},
        .car = {.capacity = 0.8}};
    const auto lift = std::make_shared<LiftModel>(building);
    return {.version = recorded::version,
            .name = "a run",
            .seed = 7,
            .bitrate = 125000,
            .plant = lift,
            .nodes = {{"all", 4, lift->controllers(), "process"}},
            .periods = {{FrameId::extended(0x700), never}, {FrameId::extended(0x800), 20ms}},
            .dbc = "VERSION \"\"",
            .messages = std::make_shared<const MessageSet>(lift->messages({}))};
}

/// Every kind, and several at one instant.
std::vector<Entry> one_of_each() {
    using namespace recorded;
    const auto frame = BusFrame::from({FrameId::extended(0x1FFFFFFF), 8, {1, 2, 3, 4, 5, 6, 7, 8}});
    BusFrame fd{FrameId::standard(0x123), 64, 0, true, true, true};
    fd.data.back() = 0xEE;
    return {
        {0s, Output{"all", "raw \xff\x1b bytes"}},
        {0s, Start{2s, 1'700'000'000'000'000'000}},
        {0s, WireValue{{FrameId::extended(0x10A00), 1, {1}}}},
        {0s, Sender{3, "node \"all\"", {0}}},
        {1ns, SentFrame{frame, 3, true}},
        {1ns, LiftRecords::event_of(LiftRecords::State{1.5, -0.25, 150, true, {1, 2, 3, 4}})},
        {1ns, SentFrame{{FrameId::standard(0x7FF).as_remote(), 3}, 3, false}},
        {1s, SentFrame{{FrameId::standard(0)}, 3, true}},
        {1s, WireValue{{FrameId::extended(0x10A00)}, true}},
        {2s,
         LiftRecords::event_of(LiftRecords::Move{
             9, LiftRecords::Move::Stage::astray, {Floor{2}, Hallway::back}, {Floor{3}}, true})},
        {2s, BusError{3, BusError::Cause::cut_short, ErrorState::passive, {256, 9}}},
        {3s, recorded::Fault{"power_off all", true}},
        {3s, Heard{0, "all"}},
        {3s, Unaltered{frame, 3}},
        {3s, SentFrame{fd, 3, true}},
        {3s, BusError{3, BusError::Cause::collision, ErrorState::active, {8, 0}, 0, 3}},
        {3s, BusError{3, BusError::Cause::unacknowledged, ErrorState::active, {16, 0}}},
        {3s, Typed{0, "help\n"}},
        {3s, recorded::Step{2, 14, "expect: x", StepEvent::State::failed}},
        {4s, Violation{"lantern", 4s, "dark", Severity::warning, true}},
        {4s, Warning{"slow"}},
        {700h, SentFrame{frame, 3, true}},
        {701h, End{R"({"verdict":"fail"})", "fail"}}};
}

std::string store(const std::vector<Entry>& entries, std::size_t per_batch,
                  const recorded::Header& header = small_header()) {
    const test::TempDir folder;
    RecordingWriter writer{folder.path() / "r", header};
    for (std::size_t i = 0; i < entries.size(); ++i) {
        writer.add(entries[i]);
        if ((i + 1) % per_batch == 0) writer.flush();
    }
    EXPECT_EQ(writer.drain(), std::nullopt);
    std::ifstream file{folder.path() / "r", std::ios::binary};
    return {std::istreambuf_iterator<char>{file}, {}};
}

std::string as_json(const std::vector<Entry>& entries) {
    static const recorded::Header header = small_header();
    RecordingText text{header, true};
    std::string lines;
    for (const Entry& entry : entries) lines += text.line(entry);
    return lines;
}

struct Read {
    std::string json;
    std::size_t count = 0;
    std::optional<Ending> ending;  // nothing if it was refused
};

Read read_back(const std::string& bytes) {
    std::istringstream input{bytes};
    try {
        RecordingReader reader{input, "r", lift_type()};
        std::vector<Entry> entries;
        while (const auto entry = reader.next()) entries.push_back(*entry);
        return {as_json(entries), entries.size(), reader.ending()};
    } catch (const UserError&) {
        return {};
    }
}

std::vector<Entry> random_entries() {
    const std::vector<Entry> kinds = one_of_each();
    std::vector<Entry> entries;
    Time time{0};
    for (const auto pick : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
        time += Duration{pick % 3 * pick * 1000};
        entries.push_back({time, kinds[pick % (kinds.size() - 1)].what});
    }
    entries.push_back({time, kinds.back().what});
    return entries;
}

TEST(Recording, GivesBackEveryKindOfEntryInOrderHoweverItIsBatched) {
    for (const std::size_t per_batch : {1U, 4U, 100U}) {
        const Read read = read_back(store(one_of_each(), per_batch));
        EXPECT_EQ(read.json, as_json(one_of_each()));
        EXPECT_EQ(read.ending, Ending::whole);
    }
}

TEST(Recording, GivesThePreludeOnItsOwnClockAndOnlyToWhoeverAsks) {
    const recorded::SentFrame frame{{FrameId::standard(1)}};
    const std::string bytes = store({{5ms, frame, true},
                                     {0s, recorded::Warning{"slow"}},
                                     {7ms, frame, true},
                                     {0s, recorded::Start{20ms}},
                                     {1ms, frame}},
                                    100);
    EXPECT_EQ(read_back(bytes).count, 3U);

    std::istringstream input{bytes};
    RecordingReader reader{input, "r", lift_type(), RecordingReader::Prelude::keep};
    std::vector<std::pair<Time, bool>> read;
    while (const auto entry = reader.next()) read.emplace_back(entry->time, entry->prelude);
    const decltype(read) all{{5ms, true}, {0s, false}, {7ms, true}, {0s, false}, {1ms, false}};
    EXPECT_EQ(read, all);
}

TEST(Recording, GivesBackAllThatANodeWasConfiguredWith) {
    const recorded::Header written = small_header();
    std::istringstream input{store({}, 1)};
    const recorded::Header header = RecordingReader{input, "r", lift_type()}.header();
    const plant::Building building = building_of({.plant = header.plant});
    EXPECT_EQ(RecordingText(header, true).header_lines(),
              RecordingText(written, true).header_lines());
    EXPECT_THAT(building.layout.landings, testing::ElementsAre(0b111, 0b010));
    EXPECT_EQ(building.layout.position_mm(building.layout.top()), 8000);
    EXPECT_THAT(building.ratings(), testing::FieldsAre(1, 2, 3, 4, 5, 6, 7, 8, true, false));
    EXPECT_THAT(header.periods,
                testing::ElementsAre(testing::FieldsAre(FrameId::extended(0x700), never),
                                     testing::FieldsAre(FrameId::extended(0x800), 20ms)));
    EXPECT_EQ(header.dbc, written.dbc);
}

TEST(Recording, WrittenInTheBackgroundHoldsTheSame) {
    recorded::Header header = small_header();
    header.realtime = true;
    EXPECT_EQ(read_back(store(one_of_each(), 1, header)).json, as_json(one_of_each()));
}

TEST(Recording, CutAtAnyByteGivesItsWholeRecords) {
    const std::vector<Entry> entries = one_of_each();
    const std::string bytes = store(entries, 3);
    std::vector<std::size_t> counts;
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        const Read read = read_back(bytes.substr(0, size));
        ASSERT_TRUE(as_json(entries).starts_with(read.json)) << size;
        ASSERT_EQ(read.ending.has_value(), size >= store({}, 1).size()) << size;
        ASSERT_EQ(read.ending.value_or(Ending::cut_short), Ending::cut_short) << size;
        if (counts.empty() || counts.back() != read.count) counts.push_back(read.count);
    }
    EXPECT_THAT(counts, testing::ElementsAre(0, 3, 6, 9, 12, 15, 18, 21, 22));
}

TEST(Recording, OfAnyEntriesCutAnywhereGivesTheirBeginning) {
    EXPECT_TRUE(rc::check([] {
        const std::vector<Entry> entries = random_entries();
        const std::string bytes = store(entries, *rc::gen::inRange<std::size_t>(1, 20));
        RC_ASSERT(read_back(bytes).json == as_json(entries));
        const Read cut = read_back(
            bytes.substr(0, bytes.size() - *rc::gen::inRange<std::size_t>(1, bytes.size())));
        RC_ASSERT(as_json(entries).starts_with(cut.json) && cut.ending != Ending::whole);
    }));
}

TEST(Recording, NeverGivesAWrongEntryFromADamagedBatch) {
    std::vector<Entry> entries = one_of_each();
    entries.pop_back();
    const std::string bytes = store(entries, 100);
    std::size_t noticed = 0;
    for (std::size_t at = store({}, 1).size(); at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
        const Read read = read_back(damaged);
        ASSERT_TRUE(as_json(entries).starts_with(read.json)) << at;
        if (read.ending == Ending::damaged) ++noticed;
    }
    EXPECT_GT(noticed, 200U);
}

TEST(Recording, PassesOverAKindOfRecordThatALaterReleaseAdded) {
    std::string bytes = store(one_of_each(), 100);
    bytes.insert(store({}, 1).size(), "\x04\x7a\x02hi");
    EXPECT_EQ(read_back(bytes).json, as_json(one_of_each()));
}

TEST(Recording, RefusesASizeThatWouldExhaustMemory) {
    // A Zstandard frame that claims to hold a terabyte.
    const std::string bomb{"\x0f\x12\x0d\x28\xb5\x2f\xfd\xe0\0\0\0\0\0\x01\0\0", 16};
    for (const std::string& tail : {bomb, std::string{"\xff\xff\xff\x7f"}, std::string(99, '\x80')})
        EXPECT_EQ(read_back(store({}, 1) + tail).ending, Ending::damaged);
}

TEST(Recording, OfANewerVersionIsRefusedWithTheReleaseThatReadsIt) {
    recorded::Header header = small_header();
    header.version = recorded::version + 1;
    header.release = "9.1";
    std::istringstream input{store({}, 1, header)};
    EXPECT_THAT(test::error_of([&] { RecordingReader{input, "r", lift_type()}; }),
                HasSubstr("use release \"9.1\" or later"));
}

TEST(Recording, AFloodOfTextStillMakesRecordsThatOpen) {
    const std::vector<Entry> flood(40, {0s, recorded::Warning{std::string(100'000, '\x01')}});
    EXPECT_EQ(read_back(store(flood, 100)).count, flood.size());
}

TEST(Recording, SaysWhenTheDiskIsFull) {
    for (const bool realtime : {false, true}) {
        recorded::Header header = small_header();
        header.realtime = realtime;
        RecordingWriter writer{"/dev/full", header};
        for (const Entry& entry : one_of_each()) writer.add(entry);
        EXPECT_EQ(writer.drain(), "No space left on device");
    }
}

}  // namespace
}  // namespace liftbench::bench
