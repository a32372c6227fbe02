#pragma once

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::plant {

/// The longest that a stop may take, if nobody holds the door.
Duration longest_stop(const Building& building);

/// The longest that a trip over the whole height and a stop may take.
Duration longest_errand(const Building& building);

/// How long somebody may wait with nobody delivered: the building's `service.stall`, and more where
/// its doors, people or trips are so slow that sound firmware needs it.
Duration stall_limit(const Building& building);

}  // namespace liftbench::plant
