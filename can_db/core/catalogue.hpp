#pragma once

// The one description of every message. Codecs, names, the DBC, the timing analysis and the
// bus-contract monitor are all derived from the table at the end of this file.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/layout.hpp>
#include <liftbench/can_db/core/periods.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/core/values.hpp>

namespace liftbench {

/// The high byte of a NetworkID. The more urgent a type, the lower its number.
enum class Type : std::uint8_t {
    emergency_brake = 0x01,
    hoistway_limit = 0x02,
    door_reversal = 0x03,
    level = 0x04,
    drive_speed = 0x05,
    car_level_position = 0x06,
    at_floor = 0x07,
    drive = 0x08,
    door_closed = 0x09,
    door_motor = 0x0A,
    desired_floor = 0x0B,
    door_opened = 0x0C,
    car_weight = 0x0D,
    car_weight_alarm = 0x0E,
    desired_dwell = 0x0F,
    car_call = 0x10,
    hall_call = 0x11,
    car_light = 0x12,
    hall_light = 0x13,
    car_lantern = 0x14,
    car_position_indicator = 0x15,
    node_status = 0x20,
};

/// How the low byte of a NetworkID, the instance, is made from indices.
enum class Shape : std::uint8_t {
    single,       ///< 0
    direction,    ///< d
    hallway,      ///< h
    leaf,         ///< 2h + s
    zone,         ///< 6(f-1) + 3h + STOP
    landing,      ///< 2(f-1) + h
    hall_button,  ///< 4(f-1) + 2h + d
    node,         ///< node number
};

/// The indices of one instance. A shape ignores those that it does not use.
struct Indices {
    Floor floor;
    Hallway hallway = Hallway::front;
    Direction direction = Direction::stop;
    Side side = Side::left;
    int node = 0;

    constexpr Landing landing() const { return {floor, hallway}; }
    constexpr Button button() const { return {landing(), direction}; }
};

/// The instance with these indices, or nothing if an index is out of range.
std::optional<std::uint8_t> instance_of(Shape shape, const Indices& indices);

/// The indices of an instance, or nothing if no indices give it.
std::optional<Indices> indices_of(Shape shape, std::uint8_t instance);

/// Whether the building has this instance.
bool exists(Shape shape, std::uint8_t instance, const Layout& layout);

enum class ControllerKind : std::uint8_t {
    drive,
    dispatcher,
    door,
    car_button,
    lantern,
    car_position,
    hall_button,
};

struct ControllerType {
    ControllerKind kind;
    std::string_view name;
    Shape shape;
};

inline constexpr std::array<ControllerType, 7> controller_types{{
    {ControllerKind::drive, "DriveControl", Shape::single},
    {ControllerKind::dispatcher, "Dispatcher", Shape::single},
    {ControllerKind::door, "DoorControl", Shape::leaf},
    {ControllerKind::car_button, "CarButtonControl", Shape::landing},
    {ControllerKind::lantern, "LanternControl", Shape::direction},
    {ControllerKind::car_position, "CarPositionControl", Shape::single},
    {ControllerKind::hall_button, "HallButtonControl", Shape::hall_button},
}};

struct ControllerId {
    ControllerKind kind = ControllerKind::drive;
    std::uint8_t instance = 0;

    constexpr const ControllerType& type() const { return controller_types[index_of(kind)]; }
    constexpr bool operator==(const ControllerId&) const = default;
};

/// A little-endian, byte-aligned number in a payload.
struct Field {
    enum class Kind : std::uint8_t { number, signed_number, flag, floor, choice };

    std::string_view name;
    std::uint8_t offset = 0;
    std::uint8_t size = 1;
    Kind kind = Kind::number;
    std::span<const std::string_view> choices;
    std::uint8_t initial = 0;
    std::string_view unit;
    std::uint8_t decimals = 0;  ///< the raw number counts 10^-decimals of the unit

    constexpr std::int64_t read(const Payload& data) const {
        std::uint32_t raw = 0;
        for (std::size_t i = 0; i < size; ++i) raw |= std::uint32_t{data[offset + i]} << (8 * i);
        if (kind == Kind::signed_number) return static_cast<std::int32_t>(raw);
        return raw;
    }
    constexpr void write(Payload& data, std::int64_t value) const {
        for (std::size_t i = 0; i < size; ++i) {
            data[offset + i] = static_cast<std::uint8_t>(value >> (8 * i));
        }
    }
    constexpr std::int64_t minimum() const {
        if (kind == Kind::signed_number) return INT32_MIN;
        return kind == Kind::floor ? 1 : 0;
    }
    constexpr std::int64_t maximum(int floors) const {
        switch (kind) {
        case Kind::flag: return 1;
        case Kind::floor: return floors;
        case Kind::choice: return static_cast<std::int64_t>(choices.size()) - 1;
        case Kind::signed_number: return INT32_MAX;
        case Kind::number: break;
        }
        return (std::int64_t{1} << (8 * size)) - 1;
    }
};

/// Who puts a message on the network.
enum class Sender : std::uint8_t { plant, controller, optional_echo, each_node };

enum class Wire : std::uint8_t { none, from_plant, to_plant };

/// Messages that are also sent on change keep at least this far apart.
inline constexpr Duration change_spacing = 10ms;

/// The wire DriveSpeed is sent this often while the car moves.
inline constexpr Duration speed_refresh_period = 10ms;

struct MessageType {
    Type type;
    std::string_view name;
    Shape shape;
    std::span<const Field> fields;
    Sender sender;
    Duration period;
    bool on_change = false;
    Wire wire = Wire::none;
    std::optional<ControllerKind> controller;  ///< the controller that sends it or has its wire

    constexpr std::uint8_t length() const {
        return static_cast<std::uint8_t>(fields.back().offset + fields.back().size);
    }
    constexpr bool drives_motor() const { return type == Type::drive || type == Type::door_motor; }
};

inline constexpr std::uint32_t wire_offset = 0x10000;

constexpr FrameId network_id(Type type, std::uint8_t instance) {
    return FrameId::extended(static_cast<std::uint32_t>(type) << 8 | instance);
}

/// The network ID of a message, or an invalid ID if an index is out of range.
FrameId network_id(Type type, const Indices& indices);

constexpr FrameId wire_id(FrameId network) {
    return network.valid() ? FrameId::extended(network.number() | wire_offset) : network;
}

constexpr bool is_wire(FrameId id) { return id.number() >> 16 == 1; }
constexpr Type type_of(FrameId id) { return static_cast<Type>(id.number() >> 8 & 0xFF); }
constexpr std::uint8_t instance_of(FrameId id) { return static_cast<std::uint8_t>(id.number()); }

/// The type of a network or wire ID, or null for an ID outside the catalogue.
const MessageType* find_type(FrameId id);

/// The indices of an ID for which `find_type` finds a type.
Indices indices_of(FrameId id);

/// The controller that sends this message or has its wire, if there is just one.
std::optional<ControllerId> controller_of(FrameId id);

/// The message's value before anything was sent. `id` must be in the catalogue.
Frame initial_frame(FrameId id);

/// The first field of `frame` that is out of range in a building of `floors`, or null.
const Field* field_out_of_range(const MessageType& type, const Frame& frame, int floors);

namespace fields {

using Kind = Field::Kind;
using Names = std::string_view;

inline constexpr std::array<Names, 3> directions{"UP", "DOWN", "STOP"};
inline constexpr std::array<Names, 4> hallways{"FRONT", "BACK", "BOTH", "NONE"};
inline constexpr std::array<Names, 4> speeds{"STOP", "LEVEL", "SLOW", "FAST"};
inline constexpr std::array<Names, 4> door_commands{"STOP", "OPEN", "CLOSE", "NUDGE"};
inline constexpr const auto& node_states = node_state_names;
inline constexpr const auto& reset_causes = reset_cause_names;

constexpr Field direction_at(std::uint8_t offset) {
    return {"direction", offset, 1, Kind::choice, directions, index_of(Direction::stop)};
}

inline constexpr auto flag = std::array{Field{"value", 0, 1, Kind::flag}};
inline constexpr auto flag_set = std::array{Field{"value", 0, 1, Kind::flag, {}, 1}};
inline constexpr auto position = std::array{Field{"value", 0, 4, Kind::signed_number, {}, 0, "mm"}};
inline constexpr auto weight = std::array{Field{"value", 0, 2, Kind::number, {}, 0, "lb", 1}};
inline constexpr auto dwell = std::array{Field{"value", 0, 4, Kind::number, {}, 0, "ms"}};
inline constexpr auto floor = std::array{Field{"value", 0, 1, Kind::floor, {}, 1}};
inline constexpr auto door_command = std::array{Field{"value", 0, 1, Kind::choice, door_commands}};
inline constexpr auto drive =
    std::array{Field{"speed", 0, 1, Kind::choice, speeds}, direction_at(1)};
inline constexpr auto drive_speed =
    std::array{Field{"speed", 0, 2, Kind::number, {}, 0, "m/s", 3}, direction_at(2)};
inline constexpr auto desired_floor = std::array{
    Field{"floor", 0, 1, Kind::floor, {}, 1},
    Field{"hallway", 1, 1, Kind::choice, hallways, index_of(Hallway::none)}, direction_at(2)};
inline constexpr auto node_status =
    std::array{Field{"state", 0, 1, Kind::choice, node_states},
               Field{"reset_cause", 1, 1, Kind::choice, reset_causes}, Field{"tx_errors", 2},
               Field{"rx_errors", 3}, Field{"firmware", 4, 4}};

}  // namespace fields

// clang-format off
inline constexpr std::array<MessageType, 22> catalogue{{
    {Type::emergency_brake, "EmergencyBrake", Shape::single, fields::flag, Sender::plant, 50ms},
    {Type::hoistway_limit, "HoistwayLimit", Shape::direction, fields::flag, Sender::plant, 200ms, true},
    {Type::door_reversal, "DoorReversal", Shape::leaf, fields::flag, Sender::plant, 50ms, true},
    {Type::level, "Level", Shape::direction, fields::flag_set, Sender::plant, 10ms},
    {Type::drive_speed, "DriveSpeed", Shape::single, fields::drive_speed, Sender::controller, 20ms,
        false, Wire::from_plant, ControllerKind::drive},
    {Type::car_level_position, "CarLevelPosition", Shape::single, fields::position, Sender::plant, 50ms},
    {Type::at_floor, "AtFloor", Shape::zone, fields::flag, Sender::plant, 50ms},
    {Type::drive, "Drive", Shape::single, fields::drive, Sender::controller, 50ms,
        false, Wire::to_plant, ControllerKind::drive},
    {Type::door_closed, "DoorClosed", Shape::leaf, fields::flag_set, Sender::plant, 100ms, true},
    {Type::door_motor, "DoorMotor", Shape::leaf, fields::door_command, Sender::controller, 50ms,
        false, Wire::to_plant, ControllerKind::door},
    {Type::desired_floor, "DesiredFloor", Shape::single, fields::desired_floor, Sender::controller, 50ms,
        false, Wire::none, ControllerKind::dispatcher},
    {Type::door_opened, "DoorOpened", Shape::leaf, fields::flag, Sender::plant, 200ms, true},
    {Type::car_weight, "CarWeight", Shape::single, fields::weight, Sender::plant, 200ms},
    {Type::car_weight_alarm, "CarWeightAlarm", Shape::single, fields::flag, Sender::plant, 200ms,
        false, Wire::from_plant},
    {Type::desired_dwell, "DesiredDwell", Shape::hallway, fields::dwell, Sender::controller, 200ms,
        false, Wire::none, ControllerKind::dispatcher},
    {Type::car_call, "CarCall", Shape::landing, fields::flag, Sender::controller, 100ms,
        false, Wire::from_plant, ControllerKind::car_button},
    {Type::hall_call, "HallCall", Shape::hall_button, fields::flag, Sender::controller, 100ms,
        false, Wire::from_plant, ControllerKind::hall_button},
    {Type::car_light, "CarLight", Shape::landing, fields::flag, Sender::optional_echo, on_events,
        false, Wire::to_plant, ControllerKind::car_button},
    {Type::hall_light, "HallLight", Shape::hall_button, fields::flag, Sender::optional_echo, on_events,
        false, Wire::to_plant, ControllerKind::hall_button},
    {Type::car_lantern, "CarLantern", Shape::direction, fields::flag, Sender::optional_echo, on_events,
        false, Wire::to_plant, ControllerKind::lantern},
    {Type::car_position_indicator, "CarPositionIndicator", Shape::single, fields::floor,
        Sender::optional_echo, on_events, false, Wire::to_plant, ControllerKind::car_position},
    {Type::node_status, "NodeStatus", Shape::node, fields::node_status, Sender::each_node, 500ms},
}};
// clang-format on

/// The period of a network message of the catalogue, as declared or else as the catalogue has it.
Duration period_of(FrameId id, std::span<const DeclaredPeriod> declared);

}  // namespace liftbench
