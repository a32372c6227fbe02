#pragma once

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::plant {

/// The least `service.stall` that blames no sound firmware, given how slow this building's doors
/// and people are. The monitor `all-delivered` adds the time of long trips.
Duration least_stall(const Building& building);

}  // namespace liftbench::plant
