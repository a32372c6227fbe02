#pragma once

#include <memory>

#include <liftbench/bench/live/plant_view.hpp>

namespace liftbench::bench {

/// The lift's part of the live view, for one run.
std::unique_ptr<live::PlantView> lift_view();

}  // namespace liftbench::bench
