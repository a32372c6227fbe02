#pragma once

#include <cstddef>

#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/core/values.hpp>

namespace liftbench::plant {

inline constexpr std::size_t max_passengers = 100'000;

/// What one passenger wants.
struct Trip {
    Time arrival{0};
    Landing from;
    Landing to;
    bool starts_in_car = false;  ///< if so, `from` is the door at floor 1 that they came in by

    bool operator==(const Trip&) const = default;
};

}  // namespace liftbench::plant
