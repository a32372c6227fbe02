#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc_writer.hpp>
#include <liftbench/can_db/host/names.hpp>

namespace liftbench {
namespace {

constexpr std::string_view plant_name = "plant";
constexpr std::string_view nobody = "Vector__XXX";

constexpr std::string_view attribute_definitions = R"(BA_DEF_ "BusType" STRING;
BA_DEF_ "Baudrate" INT 1 1000000;
BA_DEF_ BO_ "GenMsgCycleTime" INT 0 65535;
BA_DEF_ BO_ "VFrameFormat" ENUM "StandardCAN","ExtendedCAN";
BA_DEF_ SG_ "GenSigStartValue" INT 0 255;
BA_DEF_DEF_ "BusType" "CAN";
BA_DEF_DEF_ "Baudrate" 250000;
BA_DEF_DEF_ "GenMsgCycleTime" 0;
BA_DEF_DEF_ "VFrameFormat" "ExtendedCAN";
BA_DEF_DEF_ "GenSigStartValue" 0;
BA_ "BusType" "CAN";
)";

/// DBC names are C identifiers, and the nodes' must differ.
std::vector<std::string> identifiers(std::span<const NodeIdentity> nodes) {
    std::vector<std::string> names;
    for (const NodeIdentity& node : nodes) {
        std::string name = node.name;
        std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        while (std::isdigit(static_cast<unsigned char>(name[0])) != 0 || name == plant_name ||
               std::ranges::count(names, name) > 0) {
            name.insert(0, 1, '_');
        }
        names.push_back(name);
    }
    return names;
}

std::string signal_line(const Field& field, int floors, std::string_view receiver) {
    const double divisor = std::pow(10.0, field.decimals);
    const auto physical = [&](std::int64_t raw) { return static_cast<double>(raw) / divisor; };
    return fmt::format(
        " SG_ {} : {}|{}@1{} ({},0) [{}|{}] \"{}\" {}\n", field.name, 8 * field.offset,
        8 * field.size, field.kind == Field::Kind::signed_number ? '-' : '+', physical(1),
        physical(field.minimum()), physical(field.maximum(floors)), field.unit, receiver);
}

std::string attribute_lines(const MessageInfo& message) {
    std::string text;
    if (message.periodic()) {
        text += fmt::format("BA_ \"GenMsgCycleTime\" BO_ {} {};\n", message.id.raw(),
                            std::chrono::round<std::chrono::milliseconds>(message.period).count());
    }
    const Frame initial = initial_frame(message.id);
    for (const Field& field : message.type->fields) {
        if (field.read(initial.data) == 0) continue;
        text += fmt::format("BA_ \"GenSigStartValue\" SG_ {} {} {};\n", message.id.raw(),
                            field.name, field.read(initial.data));
    }
    return text;
}

std::string value_tables(const MessageInfo& message) {
    std::string text;
    for (const Field& field : message.type->fields) {
        if (field.choices.empty()) continue;
        text += fmt::format("VAL_ {} {}", message.id.raw(), field.name);
        for (std::size_t i = 0; i < field.choices.size(); ++i) {
            text += fmt::format(" {} \"{}\"", i, field.choices[i]);
        }
        text += " ;\n";
    }
    return text;
}

}  // namespace

std::string write_dbc(const Layout& layout, std::span<const NodeIdentity> nodes,
                      const MessageSet& messages, std::uint32_t bitrate) {
    const std::vector<std::string> names = identifiers(nodes);
    std::string text = fmt::format(
        "VERSION \"\"\n\nNS_ :\n\tCM_\n\tBA_DEF_\n\tBA_\n\tVAL_\n\tBA_DEF_DEF_\n\nBS_:\n\n"
        "BU_: {} {}\n\n",
        plant_name, fmt::join(names, " "));
    std::string attributes = fmt::format("BA_ \"Baudrate\" {};\n", bitrate);
    std::string values;
    for (const MessageInfo& message : messages.all()) {
        const std::string_view node = message.node ? names[*message.node] : nobody;
        const bool wire = is_wire(message.id);
        const bool from_plant =
            wire ? message.type->wire == Wire::from_plant : message.type->sender == Sender::plant;
        // An ID's raw form has bit 31 set for an extended frame, as a DBC wants it.
        text += fmt::format("BO_ {} {}: {} {}\n", message.id.raw(), name_of(message.id),
                            message.type->length(), from_plant ? plant_name : node);
        const std::string_view wire_end = from_plant ? node : plant_name;
        for (const Field& field : message.type->fields) {
            text += signal_line(field, layout.floors, wire ? wire_end : nobody);
        }
        text += '\n';
        attributes += attribute_lines(message);
        values += value_tables(message);
    }
    return fmt::format("{}{}{}{}", text, attribute_definitions, attributes, values);
}

}  // namespace liftbench
