#pragma once

// A trial in a scenario's words.

#include <string>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// `300ms`, `2.5s`.
std::string time_text(Duration time);

/// The keys of its step, without the time.
KeyValues keys_of(const Action& action, const Envelope& envelope);

/// An ordinary scenario file that does the same, named after the failure.
std::string scenario_text(const Trial& trial, const RunFailure& failure,
                          const HuntContext& context);

}  // namespace liftbench::bench::hunt
