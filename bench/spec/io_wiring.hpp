#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <liftbench/bench/images/boards.hpp>

namespace liftbench::bench {

/// An I/O board, and which of its pins goes to which of a node's.
struct IoWiring {
    std::filesystem::path port;
    board::Model model = board::Model::nucleo_f103rb;
    std::map<unsigned, Pin> pins;  ///< by the index of the node's pin, unless both have one name
    Pin reset;                     ///< goes to NRST, if it exists
    Pin power;                     ///< cuts the node's power while it is high, if it exists

    Pin pin_for(Pin of_node) const {
        const auto found = pins.find(of_node.index());
        return found != pins.end() ? found->second : of_node;
    }

    /// Why the board cannot reach this pin of the node, or nothing if it can.
    std::optional<std::string> why_unreachable(Pin of_node) const;

    bool gives_wave(Pin of_node) const;
    bool gives_voltage(Pin of_node) const;

    /// The board's pins that can do each, as text.
    static std::string wave_pins();
    std::string voltage_pins() const;
};

}  // namespace liftbench::bench
