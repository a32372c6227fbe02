#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <liftbench/can_db/host/signal_text.hpp>
#include <liftbench/can_db/lift/message_set.hpp>
#include <liftbench/can_db/lift/names.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "support/files.hpp"

namespace liftbench {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string quantity_error(const std::string& text, const std::string& base) {
    return test::error_of([&] { parse_quantity(text, base, {"here"}); });
}

TEST(Quantity, RefusesAPointThatMightSeparateThousands) {
    for (const auto& [text, base] : std::map<std::string, std::string>{{"1.600kg", "lb"},
                                                                       {"1.234 KG", "kg"},
                                                                       {"1.400lb", "lb"},
                                                                       {"3.500mm", "m"},
                                                                       {"-1.200cm", "m"},
                                                                       {"1.600mm/s", "m/s"},
                                                                       {"1.500ms", "s"},
                                                                       {"2.500us", "s"},
                                                                       {"125.000", "bit/s"},
                                                                       {"1.000k", "bit/s"},
                                                                       {"200.000N/m", "N/m"},
                                                                       {"1.200/h", "/min"},
                                                                       {"1.500ppm", "ppm"},
                                                                       {"10.000", ""}})
        EXPECT_THAT(quantity_error(text, base), HasSubstr("is ambiguous")) << text;
    EXPECT_THAT(quantity_error("1.600kg", "kg"), HasSubstr("write 1600kg or 1.6kg"));
    EXPECT_THAT(quantity_error("1.234kg", "kg"), HasSubstr("write 1234kg or 1.2340kg"));
    EXPECT_THAT(quantity_error("1,600kg", "kg"), HasSubstr("the comma in"));
    for (const char* text : {"1.600.000kg", "1 600 kg", "1'600kg"})
        EXPECT_THAT(quantity_error(text, "kg"), HasSubstr("separator between thousands")) << text;
    EXPECT_THAT(test::error_of([] { parse_in_unit("1.400", "lb", {}); }), HasSubstr("ambiguous"));
}

TEST(Quantity, TakesThreeDecimalsWhereNobodyMeansThousands) {
    EXPECT_DOUBLE_EQ(parse_quantity("0.250m/s", "m/s", {}), 0.25);
    EXPECT_DOUBLE_EQ(parse_quantity("1.600m/s", "m/s", {}), 1.6);
    EXPECT_DOUBLE_EQ(parse_quantity("1.500s", "s", {}), 1.5);
    EXPECT_DOUBLE_EQ(parse_quantity("4.995m", "m", {}), 4.995);
    EXPECT_DOUBLE_EQ(parse_quantity("12.345ms", "s", {}), 0.012345);
    EXPECT_DOUBLE_EQ(parse_quantity("83.333kbit/s", "bit/s", {}), 83'333);
    EXPECT_DOUBLE_EQ(parse_quantity("635.029kg", "kg", {}), 635.029);
    EXPECT_DOUBLE_EQ(parse_quantity("0.500kg", "kg", {}), 0.5);
    EXPECT_DOUBLE_EQ(parse_quantity("1.2340kg", "kg", {}), 1.234);
    EXPECT_DOUBLE_EQ(parse_quantity("1.250%", "%", {}), 1.25);
    EXPECT_DOUBLE_EQ(parse_in_unit("5.000", "m", {}), 5);
}

TEST(Quantity, TakesATimeInSeveralUnits) {
    for (const auto& [text, seconds] : std::map<std::string, double>{{"1m30s", 90},
                                                                     {"1h30min", 5400},
                                                                     {"1min 30s", 90},
                                                                     {"1 H 2 MIN 3,5 S", 3723.5},
                                                                     {"0m5s", 5},
                                                                     {"+1s500ms", 1.5},
                                                                     {"-1m30s", -90},
                                                                     {"1e3s", 1000}})
        EXPECT_DOUBLE_EQ(parse_quantity(text, "s", {}), seconds) << text;
    EXPECT_THAT(quantity_error("1m30", "s"), HasSubstr("no unit at its end"));
    EXPECT_THAT(quantity_error("30s1m", "s"), HasSubstr("largest first"));
    EXPECT_THAT(quantity_error("1m1min", "s"), HasSubstr("each unit once"));
    EXPECT_THAT(quantity_error("0 5s", "s"), HasSubstr("has no unit"));
    EXPECT_THAT(quantity_error("1m-30s", "s"), HasSubstr("unknown unit"));
    EXPECT_THAT(quantity_error("1m30cm", "m"), HasSubstr("unknown unit"));
    EXPECT_THAT(quantity_error("--1s", "s"), HasSubstr("not a number"));
}

TEST(Quantity, TakesEveryMu) {
    for (const char* text : {"250us", "250\u00B5s", "250 \u03BCs", "250\u039CS"})
        EXPECT_DOUBLE_EQ(parse_quantity(text, "s", {}), 250e-6) << text;
}

TEST(Suggestion, IsMadeOnlyForANearMiss) {
    const std::vector<std::string> keys{"steps", "seed", "duration", "position_m", "--out", "for"};
    for (const auto& [word, meant] : std::map<std::string, std::string>{{"stpes", "steps"},
                                                                        {"SEEDS", "seed"},
                                                                        {"durration", "duration"},
                                                                        {"position", "position_m"},
                                                                        {"--ot", "--out"}})
        EXPECT_EQ(suggest(word, keys), "did you mean \"" + meant + "\"?");
    for (const char* word : {"sleep", "send_to", "direction", "--put", "or", "x", ""})
        EXPECT_THAT(suggest(word, keys), HasSubstr("use one of: steps, seed")) << word;
    for (const char* text : {"5q", "5d", "5kg", "5ps"})
        EXPECT_THAT(quantity_error(text, "s"), Not(HasSubstr("did you mean"))) << text;
    for (const char* text : {"5ms", "5km", "5yd"})
        EXPECT_THAT(quantity_error(text, "m"), Not(HasSubstr("did you mean"))) << text;
}

TEST(Suggestion, ListsFamiliesWhereTheNamesAreMany) {
    std::vector<std::string> names{"Drive", "DoorOpened_Front", "DoorOpened_Back"};
    for (int floor = 1; floor <= 60; ++floor) {
        if (floor != 2) names.push_back("CarCall_" + std::to_string(floor) + "_Front");
    }
    EXPECT_EQ(suggest("Banana", names), "use one of: CarCall_*, DoorOpened_*, Drive");
    EXPECT_EQ(suggest("DoorOpened_Side", names), "use one of: DoorOpened_Front, DoorOpened_Back");
    EXPECT_EQ(suggest("CarCall_2_Front", names), "in place of 2, use one of: 1, 3 to 60");
    EXPECT_EQ(suggest("CarCal_4_Front", names), "did you mean \"CarCall_4_Front\"?");
}

TEST(FloorBelowTheLowest, IsNamedAsTheCause) {
    EXPECT_THAT(test::error_of([] { parse_field(signal_of(fields::floor[0], 8), "-1", {}); }),
                HasSubstr("floors count from 1, which is the lowest, so give 1 to 8"));
}

}  // namespace
}  // namespace liftbench
