#pragma once

#include <liftbench/bench/results/result.hpp>
#include <liftbench/bench/run/spec.hpp>

namespace liftbench::bench {

/// The result of a run that has not begun: what is to run, and the verdict `invalid`.
Result blank_result(const RunSpec& spec);

}  // namespace liftbench::bench
