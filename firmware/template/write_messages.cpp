// Writes the C template's messages.h from the catalogue: write_messages messages.h.in messages.h

#include <cctype>
#include <cstdio>
#include <fstream>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <liftbench/can_db/core/catalogue.hpp>

namespace liftbench {

namespace {

/// `DOOR_MOTOR` for `DoorMotor`.
std::string constant_name(std::string_view name) {
    std::string constant;
    for (const char c : name) {
        const auto letter = static_cast<unsigned char>(c);
        if (std::isupper(letter) != 0 && !constant.empty()) constant += '_';
        constant += static_cast<char>(std::toupper(letter));
    }
    return constant;
}

/// What gives a message's instance: a value, or a function of the header.
std::string_view instance_words(Shape shape) {
    switch (shape) {
    case Shape::single: break;
    case Shape::direction: return "direction";
    case Shape::hallway: return "hallway";
    case Shape::leaf: return "leaf_instance";
    case Shape::zone: return "zone_instance";
    case Shape::landing: return "landing_instance";
    case Shape::hall_button: return "hall_button_instance";
    case Shape::node: return "node number";
    }
    return "0";
}

std::string field_words(const Field& field) {
    if (!field.unit.empty())
        return field.decimals == 0 ? std::string{field.unit}
                                   : fmt::format("0.{:0{}} {}", 1, field.decimals, field.unit);
    if (field.name != "value") return std::string{field.name};
    if (field.choices.data() == fields::door_commands.data()) return "DoorCommand";
    return field.kind == Field::Kind::floor ? "floor" : "flag";
}

/// The header's type for a payload of several fields, or else the words for its one field.
std::string payload_words(const MessageType& type) {
    if (type.type == Type::node_status) return "sent by node.c";
    if (type.type == Type::drive) return "DriveCommand";
    return type.fields.size() == 1 ? field_words(type.fields.front()) : std::string{type.name};
}

std::string enumeration(std::string_view name, std::string_view prefix,
                        std::span<const std::string_view> values) {
    return fmt::format("typedef enum {0} {{ {1}{2} }} {0};\n", name, prefix,
                       fmt::join(values, fmt::format(", {}", prefix)));
}

std::string enumerations() {
    std::string text =
        "/* Each with its instance and payload. Floors count from 1. */\ntypedef enum MessageType "
        "{\n";
    for (const MessageType& type : catalogue) {
        const std::string constant =
            fmt::format("{} = 0x{:02X},", constant_name(type.name), index_of(type.type));
        text += fmt::format("    {:<30} /* {:<20}  {} */\n", constant, instance_words(type.shape),
                            payload_words(type));
    }
    return text + "} MessageType;\n\n" + enumeration("Direction", "", fields::directions) +
           enumeration("Hallway", "", fields::hallways) +
           enumeration("Speed", "SPEED_", fields::speeds) +
           enumeration("DoorCommand", "DOOR_", fields::door_commands);
}

}  // namespace

}  // namespace liftbench

int main(int argc, char** argv) try {
    if (argc != 3) return 2;
    std::ifstream form{argv[1]};
    std::ofstream header{argv[2]};
    for (std::string line; std::getline(form, line);)
        header << (line == "@ENUMERATIONS@" ? liftbench::enumerations() : line + '\n');
    return form.eof() && header.flush() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
