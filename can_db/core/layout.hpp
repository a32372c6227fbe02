#pragma once

#include <algorithm>
#include <cstdint>

#include <liftbench/can_db/core/values.hpp>

namespace liftbench {

/// Which floors, landings and buttons a building has, and where.
struct Layout {
    int floors = 0;
    std::int32_t floor_height_mm = 0;
    std::array<std::uint64_t, 2> landings{};  ///< by hallway; bit 0 is floor 1

    constexpr Floor top() const { return Floor{floors}; }
    constexpr bool has(Floor floor) const { return floor.valid() && floor <= top(); }

    /// The car has a door on a side only if some landing lies there.
    constexpr bool has(Hallway hallway) const {
        return hallway <= Hallway::back && landings[index_of(hallway)] != 0;
    }
    constexpr bool has(Landing landing) const {
        return has(landing.floor) && has(landing.hallway) &&
               (landings[index_of(landing.hallway)] >> landing.floor.index() & 1U) != 0;
    }
    constexpr bool has(Button button) const {
        return has(button.landing) && has(button.landing.floor.next(button.direction));
    }

    constexpr void add(Landing landing) {
        landings[index_of(landing.hallway)] |= std::uint64_t{1} << landing.floor.index();
    }

    constexpr std::int32_t position_mm(Floor floor) const {
        return (floor.number() - 1) * floor_height_mm;
    }
    constexpr Floor nearest(std::int32_t position_mm) const {
        const std::int32_t within =
            std::clamp<std::int32_t>(position_mm, 0, (floors - 1) * floor_height_mm);
        return Floor{(within + floor_height_mm / 2) / floor_height_mm + 1};
    }

    template <typename Visit>
    constexpr void for_each_landing(Visit visit) const {
        for (Floor floor{1}; floor <= top(); floor = floor.next(Direction::up)) {
            for (const Hallway hallway : front_and_back) {
                if (has(Landing{floor, hallway})) visit(Landing{floor, hallway});
            }
        }
    }

    template <typename Visit>
    constexpr void for_each_button(Visit visit) const {
        for_each_landing([&](Landing landing) {
            for (const Direction direction : {Direction::up, Direction::down, Direction::stop}) {
                if (has(Button{landing, direction})) visit(Button{landing, direction});
            }
        });
    }
};

/// The lift's data plate: what firmware is told about the machine that it drives.
struct Ratings {
    std::int32_t fast_mm_s = 0;
    std::int32_t slow_mm_s = 0;
    std::int32_t level_mm_s = 0;
    std::int32_t acceleration_mm_s2 = 0;
    std::int32_t jerk_mm_s3 = 0;  ///< 0: not limited
    std::int32_t floor_zone_mm = 0;
    std::int32_t mark_spacing_mm = 0;
    std::int32_t capacity_tenth_lb = 0;
    bool levelling = false;
    bool instant_stop = false;
};

}  // namespace liftbench
