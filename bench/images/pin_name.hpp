#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace liftbench::bench {

/// A pin of an STM32, such as PA0. The default is no pin.
struct Pin {
    static constexpr unsigned per_port = 16;
    static constexpr unsigned count = 7 * per_port;

    char port = 0;  ///< from 'A' to 'G'
    unsigned number = 0;

    /// Reads a name such as `PB12`.
    static std::optional<Pin> parse(std::string_view name) {
        if (name.size() < 3 || name[0] != 'P' || name[1] < 'A' || name[1] > 'G')
            return std::nullopt;
        Pin pin{name[1]};
        const char* const end = name.data() + name.size();
        if (std::from_chars(&name[2], end, pin.number).ptr != end || name.size() > 4 ||
            pin.number >= per_port)
            return std::nullopt;
        return pin;
    }

    static constexpr Pin at(unsigned index) {
        return {static_cast<char>('A' + index / per_port), index % per_port};
    }
    constexpr unsigned index() const {
        return static_cast<unsigned>(port - 'A') * per_port + number;
    }

    constexpr bool exists() const { return port != 0; }
    std::string name() const {
        return exists() ? std::string{'P', port} + std::to_string(number) : "no pin";
    }
    bool operator==(const Pin&) const = default;
};

}  // namespace liftbench::bench
