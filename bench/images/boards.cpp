#include <algorithm>

#include <liftbench/bench/images/boards.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

using board::Family;
using board::Model;

std::optional<Model> model_named(std::string_view name) {
    const auto* const found = std::ranges::find(model_names, lower(name));
    if (found == model_names.end()) return std::nullopt;
    return static_cast<Model>(found - model_names.begin());
}

const BoardFacts& facts_of(Model model) {
    constexpr std::uint32_t kb = 1024;
    static constexpr std::array<BoardFacts, model_names.size()> all{{
        {128 * kb, 20 * kb, 64, 8'000'000, {'A', 2}, {'A', 3}, true, false},
        {64 * kb, 20 * kb, 48, 8'000'000, {'A', 9}, {'A', 10}, false, true},
        {512 * kb, 128 * kb, 64, 24'000'000, {'A', 2}, {'A', 3}, true, true},
    }};
    return all.at(index_of(model));
}

std::string_view name_of(Family family) {
    return family == Family::stm32g474 ? "STM32G474" : "STM32F103";
}

std::span<const Pin> usual_can_pins(Family family) {
    static constexpr std::array<Pin, 1> of_f103{{{'B', 8}}};
    static constexpr std::array<Pin, 3> of_g474{{{'A', 11}, {'B', 12}, {'A', 8}}};
    return family == Family::stm32g474 ? std::span<const Pin>{of_g474} : of_f103;
}

std::optional<std::size_t> can_controller_of(Family family, Pin receive) {
    const std::string name = receive.name();
    if (name == "PA11" || name == "PB8" || name == "PD0") return 0;
    if (family != Family::stm32g474) return std::nullopt;
    if (name == "PB5" || name == "PB12") return 1;
    return name == "PA8" || name == "PB3" ? std::optional<std::size_t>{2} : std::nullopt;
}

// As in the pin tables of the data sheets. The G474's two packages of 48 pins count as one.
bool has_pin(Family family, std::uint32_t pin_count, Pin pin) {
    struct Package {
        std::uint32_t pins;
        std::array<std::uint16_t, Pin::count / Pin::per_port> ports;
    };
    constexpr std::uint16_t all = 0xFFFF;
    constexpr std::array<Package, 5> of_f103{{{36, {all, 0xFF, 0, 3}},
                                              {48, {all, all, 0xE000, 3}},
                                              {64, {all, all, all, 7}},
                                              {100, {all, all, all, all, all}},
                                              {144, {all, all, all, all, all, all, all}}}};
    constexpr std::array<Package, 5> of_g474{{{48, {all, all, 0xEC50, 0, 0, 3, 0x400}},
                                              {64, {all, all, all, 4, 0, 3, 0x400}},
                                              {80, {all, all, all, 0x707, 0xFF80, 3, 0x400}},
                                              {100, {all, all, all, all, all, 0x607, 0x400}},
                                              {128, {all, all, all, all, all, all, 0x7FF}}}};
    return std::ranges::any_of(
        family == Family::stm32g474 ? of_g474 : of_f103, [&](const Package& each) {
            return each.pins == pin_count &&
                   (each.ports.at(pin.index() / Pin::per_port) >> pin.number & 1) != 0;
        });
}

std::string_view why_reserved(Model model, Pin pin) {
    const BoardFacts& facts = facts_of(model);
    const auto is_among = [name = pin.name()](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, name) > 0;
    };
    if (!has_pin(family_of(model), facts.pin_count, pin)) return "is not there";
    if (pin.port > 'C') return "is beyond its ports A to C";
    if (pin == facts.serial_transmit || pin == facts.serial_receive) return "is its serial port";
    if (is_among({"PA13", "PA14", "PA15", "PB3", "PB4"})) return "belongs to its debug port";
    if (is_among({"PC14", "PC15"})) return "has a crystal";
    if (model == Model::blue_pill) {
        if (is_among({"PA11", "PA12"})) return "goes to its USB socket";
        if (is_among({"PB2"})) return "is BOOT1";
        return is_among({"PC13"}) ? "has its LED" : "";
    }
    if (model == Model::nucleo_g474re && is_among({"PB8"})) return "is BOOT0";
    if (is_among({"PA5"})) return "has its LED";
    return is_among({"PC13"}) ? "has its button" : "";
}

}  // namespace liftbench::bench
