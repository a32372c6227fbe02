#pragma once

#include <array>
#include <cstdint>

namespace liftbench::bench {

/// Something that a plant has put in a recording. Only its `PlantRecords` know what the numbers
/// mean.
struct PlantEvent {
    std::uint8_t kind = 0;
    std::array<double, 8> values{};

    bool operator==(const PlantEvent&) const = default;
};

}  // namespace liftbench::bench
