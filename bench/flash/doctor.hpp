#pragma once

#include <functional>

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

struct Diagnosis {
    bool good = true;
    std::string text;  ///< for a fault, includes the fix
};

/// Checks the machine, ports, tools and boards that a bench needs. Sets an adapter up as a run
/// would, but resets and flashes nothing.
void diagnose(const RunSpec& run, const std::function<void(const Diagnosis&)>& report);

}  // namespace liftbench::bench
