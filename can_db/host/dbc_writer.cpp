#include <algorithm>
#include <cctype>
#include <cmath>
#include <vector>

#include <fmt/format.h>

#include <liftbench/can_db/host/dbc_writer.hpp>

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
std::vector<std::string> identifiers(const std::vector<std::string>& nodes) {
    std::vector<std::string> names;
    for (std::string name : nodes) {
        std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        while (std::isdigit(static_cast<unsigned char>(name[0])) != 0 || name == plant_name ||
               std::ranges::count(names, name) > 0) {
            name.insert(0, 1, '_');
        }
        names.push_back(name);
    }
    return names;
}

std::string signal_line(const dbc::Signal& signal, std::string_view receiver) {
    // A DBC gives a big-endian signal's highest bit, but counts each byte's bits from its lowest.
    const std::size_t start = signal.big_endian ? signal.first_bit ^ 7U : signal.first_bit;
    return fmt::format(" SG_ {} : {}|{}@{}{} ({},{}) [{}|{}] \"{}\" {}\n", signal.name, start,
                       signal.bits, signal.big_endian ? 0 : 1,
                       signal.type == dbc::Signal::Type::signed_integer ? '-' : '+', signal.factor,
                       signal.offset, dbc::to_physical(signal, signal.least),
                       dbc::to_physical(signal, signal.most), signal.unit, receiver);
}

std::string attribute_lines(const MessageInfo& message) {
    std::string text;
    if (message.periodic()) {
        text += fmt::format("BA_ \"GenMsgCycleTime\" BO_ {} {};\n", message.id.raw(),
                            std::chrono::round<std::chrono::milliseconds>(message.period).count());
    }
    for (const dbc::Signal& signal : message.signals) {
        const std::int64_t start = dbc::raw_value(signal, message.initial.data);
        if (start == 0) continue;
        text += fmt::format("BA_ \"GenSigStartValue\" SG_ {} {} {};\n", message.id.raw(),
                            signal.name, start);
    }
    if (!message.id.is_extended())
        text += fmt::format("BA_ \"VFrameFormat\" BO_ {} 0;\n", message.id.raw());
    return text;
}

std::string value_tables(const MessageInfo& message) {
    std::string text;
    for (const dbc::Signal& signal : message.signals) {
        if (!signal.labels) continue;
        text += fmt::format("VAL_ {} {}", message.id.raw(), signal.name);
        for (const auto& [raw, label] : *signal.labels)
            text += fmt::format(" {} \"{}\"", raw, label);
        text += " ;\n";
    }
    return text;
}

}  // namespace

std::string write_dbc(const MessageSet& messages, const std::vector<std::string>& nodes,
                      std::uint32_t bitrate) {
    const std::vector<std::string> names = identifiers(nodes);
    std::string text = fmt::format(
        "VERSION \"\"\n\nNS_ :\n\tCM_\n\tBA_DEF_\n\tBA_\n\tVAL_\n\tBA_DEF_DEF_\n\nBS_:\n\n"
        "BU_: {} {}\n\n",
        plant_name, fmt::join(names, " "));
    std::string attributes = fmt::format("BA_ \"Baudrate\" {};\n", bitrate);
    std::string values;
    for (const MessageInfo& message : messages.all()) {
        if (message.from_dbc || message.bus_id().bus == off_bus) continue;
        const std::string_view node = message.node ? names[*message.node] : nobody;
        const bool wire = message.is_wire();
        const bool from_plant = wire ? message.medium == MessageInfo::Medium::wire_from_plant
                                     : message.sender == MessageInfo::Sender::plant;
        // An ID's raw form has bit 31 set for an extended frame, as a DBC wants it.
        text += fmt::format("BO_ {} {}: {} {}\n", message.id.raw(), message.name, message.length,
                            from_plant ? plant_name : node);
        const std::string_view wire_end = from_plant ? node : plant_name;
        for (const dbc::Signal& signal : message.signals)
            text += signal_line(signal, wire ? wire_end : nobody);
        text += '\n';
        attributes += attribute_lines(message);
        values += value_tables(message);
    }
    return fmt::format("{}{}{}{}", text, attribute_definitions, attributes, values);
}

}  // namespace liftbench
