#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/host/dbc/reader.hpp>
#include <liftbench/can_db/host/dbc/value_text.hpp>
#include <liftbench/can_db/host/protection.hpp>

#include "support/files.hpp"

namespace liftbench::encoding_test {
namespace {

using namespace dbc;

Message only_message(const std::string& text) {
    return parse(text, "a.dbc", [](const Location&, const std::string&) {}).messages().front();
}

Signal only_signal(const std::string& layout, const std::string& more = "") {
    return only_message("BO_ 1 M: 64 A\n SG_ S : " + layout + " B\n" + more).signals.at(0);
}

RC_GTEST_PROP(Encoding, WritesAnyLayoutSoThatItDecodesAndTouchesNoOtherBit, ()) {
    Signal signal{.kind = Signal::Kind::mixed};
    signal.bits = *rc::gen::resize(
        100, rc::gen::inRange<std::size_t>(1, *rc::gen::element<std::size_t>(17, 65, 513)));
    signal.first_bit = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 513 - signal.bits));
    signal.big_endian = *rc::gen::arbitrary<bool>();
    signal.type = *rc::gen::element(Signal::Type::unsigned_integer, Signal::Type::signed_integer);
    const auto pages = rc::gen::resize(100, rc::gen::arbitrary<Page>());
    const Page source = *pages;
    const Page before = *pages;
    std::string text;
    append_value(text, signal, source, Digits::plain);

    Page page = before;
    write_raw(signal, page, parse_raw(signal, text, Reach::limits, {}));
    for (std::size_t bit = 0; bit < 512; ++bit) {
        const bool own = bit >= signal.first_bit && bit < signal.first_bit + signal.bits;
        const unsigned mask = signal.big_endian ? 0x80U >> bit % 8 : 1U << bit % 8;
        RC_ASSERT((page[bit / 8] & mask) == ((own ? source : before)[bit / 8] & mask));
    }
}

RC_GTEST_PROP(Encoding, ReadsBackEachScaledValueAsItIsPrinted, ()) {
    const Signal signal = only_signal(fmt::format(
        "7|{}@{}{} ({},{}) [0|0] \"{}\"", *rc::gen::inRange(1, 33), *rc::gen::inRange(0, 2),
        *rc::gen::element('+', '-'),
        *rc::gen::element<std::string>("0.1", "0.3", "-2.5", "1E-007", "0.00390625", "1000"),
        *rc::gen::element<std::string>("0", "-40", "0.05"),
        *rc::gen::element<std::string>("", "km/h", "mm", "1/min")));
    const Raw raw =
        raw_of_integer(signal, *rc::gen::resize(100, rc::gen::arbitrary<std::int64_t>()));
    RC_ASSERT(parse_raw(signal, format_raw(signal, raw), Reach::limits, {}) == raw);
}

TEST(Encoding, TakesFloatsLabelsFlagsHexAndOtherUnits) {
    const auto raw = [](const Signal& signal, const char* text) {
        return parse_raw(signal, text, Reach::limits, {})[0];
    };
    EXPECT_EQ(raw(only_signal("0|32@1- (2,0) [0|0] \"\"", "SIG_VALTYPE_ 1 S : 1;"), "-3"),
              0xBFC00000U);
    EXPECT_EQ(raw(only_signal("0|64@1- (1,0) [0|0] \"\"", "SIG_VALTYPE_ 1 S : 2;"), "0.1"),
              0x3FB999999999999AU);
    const Signal labelled = only_signal("0|8@1+ (1,0) [0|9] \"ms\"",
                                        "VAL_ 1 S -1 \"Not set\" 2 \"5\" 3 \"x\" 4 \"x\";");
    EXPECT_EQ(raw(labelled, "not_set"), 255U);
    EXPECT_EQ(raw(labelled, "5"), 5U);
    EXPECT_EQ(raw(labelled, "0x08"), 8U);
    EXPECT_EQ(raw(labelled, "09"), 9U);
    EXPECT_EQ(raw(labelled, "0.007s"), 7U);
    EXPECT_THROW(raw(labelled, "x"), InputError);
    EXPECT_THROW(raw(labelled, "10"), InputError);
    EXPECT_EQ(raw(only_signal("0|1@1+ (1,0) [0|1] \"\""), "On"), 1U);
    EXPECT_EQ(raw(only_signal("0|8@1+ (1,0) [0|0] \"1\""), "21"), 21U);
    const Signal turns = only_signal("0|16@1+ (1,0) [0|0] \"1/min\"");
    EXPECT_EQ(raw(turns, "300 1/min"), 300U);
    EXPECT_THROW(raw(turns, "3001/min"), InputError);
}

TEST(Encoding, StartsAtTheFilesRawValueOrElseWithinTheLimits) {
    const auto start = [](const std::string& layout, const std::string& value) {
        return start_value(only_signal(
            layout, value.empty() ? "" : "BA_ \"GenSigStartValue\" SG_ 1 S " + value + ";"))[0];
    };
    EXPECT_EQ(start("0|8@1+ (0.5,-40) [-40|87] \"\"", "100"), 100U);
    EXPECT_EQ(start("0|8@1+ (1,0) [0|0] \"\"", "-1"), 255U);
    EXPECT_EQ(start("0|8@1- (1,0) [0|0] \"\"", "254"), 254U);
    EXPECT_EQ(start("0|8@1+ (1,0) [5|9] \"\"", ""), 5U);
}

TEST(Encoding, PutsEachSignalOfNestedMultiplexersOnAPage) {
    const Message message = only_message(R"dbc(BO_ 1 M: 3 A
 SG_ Outer M : 0|8@1+ (1,0) [0|0] "" B
 SG_ Inner m2M : 8|8@1+ (1,0) [0|0] "" B
 SG_ Plain m1 : 8|8@1+ (1,0) [0|0] "" B
 SG_ Deep m7 : 16|8@1+ (1,0) [0|0] "" B
 SG_ Deeper m8 : 16|8@1+ (1,0) [0|0] "" B
SG_MUL_VAL_ 1 Inner Outer 2-3;
SG_MUL_VAL_ 1 Plain Outer 1-1;
SG_MUL_VAL_ 1 Deep Inner 7-7;
SG_MUL_VAL_ 1 Deeper Inner 8-9;
)dbc");
    EXPECT_THAT(pages_of(message, {{{2, {0xAA}}, {4, {0xBB}}}}),
                testing::ElementsAre(Page{1, 0xAA}, Page{2, 7}, Page{2, 8, 0xBB}));
    EXPECT_THAT(pages_of(message, {{{0, {3}}, {1, {9}}, {4, {0xBB}}}}),
                testing::ElementsAre(Page{3, 9, 0xBB}));
}

/// The value that a checksum of `bits` after the text 123456789 gets.
std::uint64_t check_value(Checksum checksum, std::size_t bits) {
    const Message message =
        only_message(fmt::format("BO_ 1 M: 20 A\n SG_ S : 72|{}@1+ (1,0) [0|0] \"\" B", bits));
    BusFrame frame{FrameId::standard(0x123), static_cast<std::uint8_t>(9 + bits / 8)};
    std::ranges::copy(std::string_view{"123456789"}, frame.data.begin());
    seal(message, {.checksum = std::move(checksum)}, frame);
    return raw_bits(message.signals[0], frame.data);
}

// The CRCs' values are the usual check values of their catalogue.
TEST(Checksums, GiveTheirCheckValues) {
    using enum Checksum::Kind;
    EXPECT_EQ(check_value({sum}, 8), 0xDDU);
    EXPECT_EQ(check_value({.kind = sum, .with_id = true}, 8), 0x01U);
    EXPECT_EQ(check_value({exclusive_or}, 8), 0x31U);
    EXPECT_EQ(check_value({j1850}, 8), 0x4BU);
    EXPECT_EQ(check_value({.kind = crc, .crc = {0x2F, 0xFF, 0xFF}}, 8), 0xDFU);
    EXPECT_EQ(check_value({.kind = crc, .crc = {0x1021, 0xFFFF}}, 16), 0x29B1U);
    EXPECT_EQ(check_value({.kind = crc, .crc = {0x04C11DB7, 0xFFFFFFFF, 0xFFFFFFFF, true}}, 32),
              0xCBF43926U);
}

TEST(Checksums, EqualTheTableOfE2eProfiles) {
    std::ifstream table{test::shared_dir() / "oracles/checksums.tsv"};
    if (!table) GTEST_SKIP() << "there is no ../shared/oracles";
    int rows = 0;
    std::string line;
    for (std::getline(table, line); std::getline(table, line); ++rows) {
        std::array<std::string, 4> cells;
        std::istringstream row{line};
        for (std::string& cell : cells) std::getline(row, cell, '\t');
        const auto& [kind, data_id, bytes, note] = cells;
        const bool wide = kind == "e2e-p5";
        const Message message =
            only_message(fmt::format("BO_ 1 M: 8 A\n SG_ Crc : 0|{}@1+ (1,0) [0|0] \"\" B\n SG_ "
                                     "Count : {}|4@1+ (1,0) [0|0] \"\" B",
                                     wide ? 16 : 8, wide ? 16 : 8));
        Checksum checksum{.kind = wide ? Checksum::Kind::e2e_p5 : Checksum::Kind::e2e_p1};
        if (kind == "e2e-p2") {
            checksum.kind = Checksum::Kind::e2e_p2;
            for (std::uint16_t i = 0; i < 16; ++i)
                checksum.data_ids.push_back(
                    data_id == "0 to 15"
                        ? i
                        : static_cast<std::uint16_t>(data_id.ends_with("0x86") ? 0x86 : 0));
        } else {
            checksum.data_ids = {static_cast<std::uint16_t>(std::stoul(data_id, nullptr, 16))};
        }
        std::uint8_t mode = 0;
        for (const std::string name : {"both", "low", "alternating", "nibble"}) {
            if (note.starts_with("id_mode " + name))
                checksum.id_mode = static_cast<Checksum::IdMode>(mode);
            ++mode;
        }
        const BusFrame right = parse_frame("001#" + bytes, {});
        BusFrame frame = right;
        frame.data[0] = 0x55;
        if (checksum.id_mode == Checksum::IdMode::nibble) frame.data[1] &= 0x0FU;
        seal(message, {Counter{1, 14}, checksum}, frame);
        EXPECT_EQ(format_frame(frame), format_frame(right)) << line;
    }
    EXPECT_GE(rows, 12);
}

}  // namespace
}  // namespace liftbench::encoding_test
