#pragma once

#include <liftbench/plant/lift/building.hpp>

namespace liftbench::plant {

/// The longest that sound firmware may leave people waiting with nobody delivered, given how slow
/// this building's car, doors and people are.
Duration longest_delivery_gap(const Building& building);

}  // namespace liftbench::plant
