#pragma once

#include <liftbench/bench/rig/result.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

/// The result of a run that has not begun: what is to run, and the verdict `invalid`.
Result blank_result(const RunSpec& spec);

}  // namespace liftbench::bench
