#pragma once

#include <liftbench/bench/live/plant_view.hpp>
#include <liftbench/bench/live/view.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::live {

/// What the page must know of a run before it begins.
Setup setup_of(const RunSpec& spec, const PlantView& view);

}  // namespace liftbench::bench::live
