#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/can_db/host/error.hpp>
#include <liftbench/can_db/host/message_table.hpp>

namespace liftbench::bench {

/// What `plant.` can name, in the order of `plant_fields`.
enum class PlantQuantity : std::uint8_t {
    position,
    speed,
    velocity,
    floor,
    level,
    load,
    overloaded,
    brake,
    gap_front,
    gap_back,
    doors_closed,
    delivered,
};

// clang-format off
inline constexpr auto plant_fields = std::to_array<Field>({
    {.name = "position_m", .unit = "m"},
    {.name = "speed_m_s", .unit = "m/s"},
    {.name = "velocity_m_s", .unit = "m/s"},
    {.name = "floor", .kind = Field::Kind::floor},
    {.name = "level", .kind = Field::Kind::flag},
    {.name = "load_lb", .unit = "lb"},
    {.name = "overloaded", .kind = Field::Kind::flag},
    {.name = "brake", .kind = Field::Kind::flag},
    {.name = "gap_front", .unit = "%"},
    {.name = "gap_back", .unit = "%"},
    {.name = "doors_closed", .kind = Field::Kind::flag},
    {.name = "delivered"},
});
// clang-format on

/// One number that a condition can read.
struct Signal {
    enum class Source : std::uint8_t {
        message,  ///< a field of a network message or of a wire
        age,      ///< the time since a network message was last delivered
        plant,
    };

    Source source = Source::plant;
    FrameId id;
    const Field* field = nullptr;

    PlantQuantity quantity() const {
        return static_cast<PlantQuantity>(field - plant_fields.data());
    }

    /// `wire.Drive.speed`.
    std::string name() const;

    /// A value in the field's unit, as a condition would spell it.
    std::string format(double value) const;

    bool operator==(const Signal&) const = default;
};

inline Signal plant_signal(PlantQuantity quantity) {
    return {.field = &plant_fields.at(index_of(quantity))};
}

/// Whether the word begins with `bus.`, `wire.` or `plant.`.
bool names_a_signal(std::string_view word);

/// The signal of that name, or several for a pattern. Throws InputError.
std::vector<Signal> find_signals(std::string_view name, const MessageSet& messages,
                                 const Location& where);

}  // namespace liftbench::bench
