#include <set>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <liftbench/can_db/core/messages.hpp>
#include <liftbench/can_db/host/dbc_writer.hpp>
#include <liftbench/can_db/support/text.hpp>

#include "fixtures.hpp"

namespace liftbench {
namespace {

using enum Direction;
using enum Side;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<int>;

constexpr Hallway front = Hallway::front;
constexpr Hallway back = Hallway::back;

Numbers bytes(const Frame& frame) {
    return {frame.data.begin(), frame.data.begin() + frame.length};
}

struct Row {
    FrameId id;
    std::uint32_t number;
    const char* name;
    Numbers initial;
    Sender sender;
    Duration period;
    bool on_change = false;
    Wire wire = Wire::none;
};

/// One instance of each type.
std::vector<Row> rows() {
    using enum Sender;
    using enum Wire;
    using namespace msg;
    const Landing back_7{Floor{7}, back};
    // clang-format off
    return {
        {emergency_brake().id, 0x0100, "EmergencyBrake", {0}, plant, 50ms},
        {hoistway_limit(down).id, 0x0201, "HoistwayLimit_Down", {0}, plant, 200ms, true},
        {door_reversal(back, left).id, 0x0302, "DoorReversal_Back_Left", {0}, plant, 50ms, true},
        {level(up).id, 0x0400, "Level_Up", {1}, plant, 10ms},
        {drive_speed().id, 0x0500, "DriveSpeed", {0, 0, 2}, controller, 20ms, false, from_plant},
        {car_level_position().id, 0x0600, "CarLevelPosition", {0, 0, 0, 0}, plant, 50ms},
        {at_floor(back_7).id, 0x0729, "AtFloor_7_Back", {0}, plant, 50ms},
        {drive().id, 0x0800, "Drive", {0, 2}, controller, 50ms, false, to_plant},
        {door_closed(back, right).id, 0x0903, "DoorClosed_Back_Right", {1}, plant, 100ms, true},
        {door_motor(front, left).id, 0x0A00, "DoorMotor_Front_Left", {0}, controller, 50ms, false, to_plant},
        {desired_floor().id, 0x0B00, "DesiredFloor", {1, 3, 2}, controller, 50ms},
        {door_opened(front, right).id, 0x0C01, "DoorOpened_Front_Right", {0}, plant, 200ms, true},
        {car_weight().id, 0x0D00, "CarWeight", {0, 0}, plant, 200ms},
        {car_weight_alarm().id, 0x0E00, "CarWeightAlarm", {0}, plant, 200ms, false, from_plant},
        {desired_dwell(back).id, 0x0F01, "DesiredDwell_Back", {0, 0, 0, 0}, controller, 200ms},
        {call({back_7, stop}).id, 0x100D, "CarCall_7_Back", {0}, controller, 100ms, false, from_plant},
        {call({back_7, down}).id, 0x111B, "HallCall_7_Back_Down", {0}, controller, 100ms, false, from_plant},
        {lamp({back_7, stop}).id, 0x120D, "CarLight_7_Back", {0}, optional_echo, on_events, false, to_plant},
        {lamp({back_7, up}).id, 0x131A, "HallLight_7_Back_Up", {0}, optional_echo, on_events, false, to_plant},
        {car_lantern(down).id, 0x1401, "CarLantern_Down", {0}, optional_echo, on_events, false, to_plant},
        {car_position_indicator().id, 0x1500, "CarPositionIndicator", {1}, optional_echo, on_events, false, to_plant},
        {node_status(6).id, 0x2006, "NodeStatus_6", {0, 0, 0, 0, 0, 0, 0, 0}, each_node, 500ms},
    };
    // clang-format on
}

TEST(Catalogue, GivesEachTypeItsIdNameInitialValueSenderAndPeriod) {
    ASSERT_EQ(rows().size(), catalogue.size());
    for (const Row& row : rows()) {
        SCOPED_TRACE(row.name);
        EXPECT_EQ(row.id, FrameId::extended(row.number));
        EXPECT_EQ(name_of(row.id), row.name);
        EXPECT_EQ(bytes(initial_frame(row.id)), row.initial);
        const MessageType* type = find_type(row.id);
        ASSERT_NE(type, nullptr);
        EXPECT_EQ(type->length(), row.initial.size());
        EXPECT_EQ(type->sender, row.sender);
        EXPECT_EQ(type->period, row.period);
        EXPECT_EQ(type->on_change, row.on_change);
        EXPECT_EQ(type->wire, row.wire);
    }
}

TEST(Catalogue, HasAWireIdOnlyForTypesWithAWire) {
    for (const Row& row : rows()) {
        const FrameId wire = wire_id(row.id);
        EXPECT_EQ(wire, FrameId::extended(0x10000 + row.number));
        EXPECT_EQ(find_type(wire) != nullptr, row.wire != Wire::none) << row.name;
        if (row.wire == Wire::none) continue;
        EXPECT_EQ(name_of(wire), std::string{"Wire_"} + row.name);
    }
}

TEST(Catalogue, StartsWithAtFloorTrueOnFloorOneOnly) {
    for (int floor = 1; floor <= 42; ++floor) {
        for (const Hallway hallway : front_and_back) {
            const FrameId id = msg::at_floor({Floor{floor}, hallway}).id;
            EXPECT_EQ(decode<bool>(initial_frame(id)), floor == 1);
        }
    }
}

TEST(Catalogue, ReachesFloorFortyTwo) {
    const Landing top{Floor{42}, back};
    EXPECT_EQ(msg::at_floor(top).id.number(), 0x07FB);
    EXPECT_EQ(msg::call({top, stop}).id.number(), 0x1053);
    EXPECT_EQ(msg::call({top, down}).id.number(), 0x11A7);
}

TEST(Catalogue, GivesNoIdForAnIndexOutOfRange) {
    std::vector<FrameId> ids{msg::level(stop).id,
                             msg::car_lantern(stop).wire().id,
                             msg::desired_dwell(Hallway::both).id,
                             msg::door_closed(Hallway::none, left).id,
                             msg::door_motor(front, static_cast<Side>(2)).id,
                             msg::node_status(0).id,
                             msg::node_status(256).id,
                             network_id(Type::hall_call, Indices{.direction = stop})};
    for (const Landing landing : {Landing{Floor{0}, front}, Landing{Floor{43}, front},
                                  Landing{Floor{-1}, back}, Landing{Floor{2}, Hallway::both}}) {
        ids.insert(ids.end(), {msg::at_floor(landing).id, msg::call({landing, stop}).id,
                               msg::lamp({landing, up}).id});
    }
    for (const FrameId id : ids) {
        EXPECT_FALSE(id.valid()) << name_of(id);
        EXPECT_EQ(find_type(id), nullptr);
    }
}

TEST(Catalogue, DoesNotKnowLookalikeIds) {
    for (const FrameId id :
         {FrameId::standard(0x100), FrameId::extended(0x100).as_remote(), FrameId::extended(0x101),
          FrameId::extended(0x700), FrameId::extended(0x1600), FrameId::extended(0x20100),
          FrameId::extended(0), FrameId::extended(0x18DA01F1)}) {
        EXPECT_EQ(find_type(id), nullptr) << name_of(id);
    }
}

TEST(Catalogue, GivesEveryInstanceItsOwnNameAndItsIndicesBack) {
    std::set<std::string> names;
    for (std::uint32_t number = 0; number < 0x2100; ++number) {
        const FrameId id = FrameId::extended(number);
        if (find_type(id) == nullptr) continue;
        EXPECT_EQ(network_id(type_of(id), indices_of(id)), id);
        EXPECT_TRUE(names.insert(name_of(id)).second) << name_of(id);
    }
    // Lone messages, then those by direction or hallway, leaf, landing, hall button and node.
    EXPECT_EQ(names.size(), 8 + 4 * 2 + 4 * 4 + 3 * 84 + 2 * 168 + 255);
}

TEST(Catalogue, NamesTheFieldThatIsOutOfRange) {
    const FrameId id = msg::desired_floor().id;
    const auto fault = [&](Payload data) {
        const Field* field = field_out_of_range(*find_type(id), {id, 3, data}, 8);
        return field == nullptr ? "" : field->name;
    };
    EXPECT_EQ(fault({8, 3, 2}), "");
    EXPECT_EQ(fault({0, 0, 0}), "floor");
    EXPECT_EQ(fault({9, 0, 0}), "floor");
    EXPECT_EQ(fault({1, 4, 0}), "hallway");
    EXPECT_EQ(fault({1, 0, 3}), "direction");
}

TEST(Codec, WritesLittleEndianFieldsInOrder) {
    EXPECT_THAT(bytes(msg::emergency_brake().frame(true)), ElementsAre(1));
    EXPECT_THAT(bytes(msg::drive_speed().frame({5000, down})), ElementsAre(0x88, 0x13, 1));
    EXPECT_THAT(bytes(msg::car_level_position().frame(-100)), ElementsAre(0x9C, 255, 255, 255));
    EXPECT_THAT(bytes(msg::drive().frame({Speed::fast, up})), ElementsAre(3, 0));
    EXPECT_THAT(bytes(msg::drive().frame({Speed::level, down})), ElementsAre(1, 1));
    EXPECT_THAT(bytes(msg::door_motor(front, left).frame(DoorCommand::nudge)), ElementsAre(3));
    EXPECT_THAT(bytes(msg::door_motor(front, left).frame(DoorCommand::open)), ElementsAre(1));
    EXPECT_THAT(bytes(msg::desired_floor().frame({Floor{7}, Hallway::both, down})),
                ElementsAre(7, 2, 1));
    EXPECT_THAT(bytes(msg::car_weight().frame(14000)), ElementsAre(0xB0, 0x36));
    EXPECT_THAT(bytes(msg::desired_dwell(front).frame(70000)), ElementsAre(0x70, 0x11, 1, 0));
    EXPECT_THAT(bytes(msg::car_position_indicator().frame(Floor{42})), ElementsAre(42));
    const NodeStatus status{NodeState::bootloader, ResetCause::watchdog, 5, 6, 0xCBF43926};
    EXPECT_THAT(bytes(msg::node_status(1).frame(status)),
                ElementsAre(2, 3, 5, 6, 0x26, 0x39, 0xF4, 0xCB));
}

template <typename Value>
bool survives(Message<Value> message, Value value) {
    return decode<Value>(message.frame(value)) == value;
}

RC_GTEST_PROP(Codec, DecodesWhatItEncoded, (std::uint32_t word)) {
    const auto half = static_cast<std::uint16_t>(word);
    const auto byte = static_cast<std::uint8_t>(word >> 8);
    const auto direction = static_cast<Direction>(word % 3);
    const Floor floor{half % 42 + 1};
    RC_ASSERT(survives(msg::level(up), word % 2 == 0));
    RC_ASSERT(survives(msg::car_level_position(), static_cast<std::int32_t>(word)));
    RC_ASSERT(survives(msg::car_level_position(), static_cast<std::int32_t>(~word)));
    RC_ASSERT(survives(msg::car_weight(), half));
    RC_ASSERT(survives(msg::desired_dwell(back), ~word));
    RC_ASSERT(survives(msg::car_position_indicator(), floor));
    RC_ASSERT(survives(msg::door_motor(back, left), static_cast<DoorCommand>(word % 4)));
    RC_ASSERT(survives(msg::drive(), {static_cast<Speed>(word % 4), direction}));
    RC_ASSERT(survives(msg::drive_speed(), {half, direction}));
    RC_ASSERT(survives(msg::desired_floor(), {floor, static_cast<Hallway>(word % 4), direction}));
    RC_ASSERT(survives(msg::node_status(1), {static_cast<NodeState>(word % 4),
                                             static_cast<ResetCause>(word % 5), byte, 9, word}));
}

TEST(Names, MatchInAnyLetterCaseAndWithStars) {
    EXPECT_TRUE(matches("atfloor_1_FRONT", "AtFloor_1_Front"));
    EXPECT_TRUE(matches("door*_left", "DoorControl_Front_Left"));
    EXPECT_FALSE(matches("Drive", "DriveSpeed"));
    EXPECT_FALSE(matches("Door*", "Wire_DoorMotor_Front_Left"));
}

TEST(Names, CoverTheThirtySixControllersOfTheCourseBuilding) {
    std::vector<std::string> names;
    for (const ControllerId id : controllers_of(test::course_layout()))
        names.push_back(name_of(id));
    const auto count = [&](const char* pattern) {
        return std::ranges::count_if(names, [&](auto& name) { return matches(pattern, name); });
    };
    EXPECT_EQ(names.size(), 36);
    EXPECT_EQ(count("HallButtonControl_*"), 17);
    EXPECT_EQ(count("CarButtonControl_*"), 10);
    EXPECT_EQ(count("DoorControl_Front_Left"), 1);
    EXPECT_EQ(count("HallButtonControl_8_*_Up") + count("HallButtonControl_1_*_Down"), 0);
}

TEST(MessageSet, HoldsOnlyWhatTheBuildingHas) {
    const MessageSet table = lift_messages(test::course_layout(), test::six_nodes());
    EXPECT_NE(table.find(msg::at_floor({Floor{2}, back}).id), nullptr);
    EXPECT_EQ(table.find(msg::at_floor({Floor{2}, front}).id), nullptr);
    EXPECT_EQ(table.find(msg::node_status(7).id), nullptr);
    EXPECT_EQ(table.find(FrameId::standard(0x100)), nullptr);
    EXPECT_EQ(table.find(msg::drive().id.as_remote()), nullptr);
    EXPECT_NE(table.find(msg::drive().wire().id), nullptr);
    EXPECT_EQ(table.find_on_network(msg::drive().wire().id), nullptr);
}

TEST(MessageSet, AddsUpToAboutAThousandAndSixtyFramesASecond) {
    const MessageSet table = lift_messages(test::course_layout(), test::six_nodes());
    std::int64_t frames = 0;
    for (const MessageInfo& message : table.network()) {
        if (message.periodic()) frames += 1s / message.period;
    }
    EXPECT_EQ(frames, 1062);
}

TEST(MessageSet, TakesDeclaredPeriods) {
    const std::vector<DeclaredPeriod> declared{{msg::drive().id, 20ms},
                                               {msg::desired_dwell(front).id, never}};
    const MessageSet table = lift_messages(test::course_layout(), test::six_nodes(), declared);
    EXPECT_EQ(table.find(msg::drive().id)->period, 20ms);
    EXPECT_FALSE(table.find(msg::desired_dwell(front).id)->periodic());
    EXPECT_EQ(table.find(msg::desired_dwell(back).id)->period, 200ms);
}

TEST(Dbc, DescribesMessagesAndWiresWithTheirScaling) {
    const std::string dbc =
        write_dbc(lift_messages(test::course_layout(), test::six_nodes()),
                  {"node1", "node2", "node3", "node4", "node5", "node6"}, 250'000);
    EXPECT_THAT(dbc, HasSubstr("BO_ 2147485442 AtFloor_1_Front: 1 plant\n"));
    EXPECT_THAT(dbc, HasSubstr("BO_ 2147551744 Wire_DoorMotor_Front_Left: 1 node1\n"));
    EXPECT_THAT(dbc, HasSubstr(R"(SG_ speed : 0|16@1+ (0.001,0) [0|65.535] "m/s")"));
    EXPECT_THAT(dbc, HasSubstr("SG_ value : 0|32@1- (1,0)"));
}

}  // namespace
}  // namespace liftbench
