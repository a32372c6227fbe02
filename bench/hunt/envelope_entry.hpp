#pragma once

#include <string>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/hunt/envelope.hpp>
#include <liftbench/bench/hunt/hunt_model.hpp>

namespace liftbench::bench::hunt {

/// Resolves the entry at `path` of an envelope for the plant and bench of `spec`. Throws
/// InputError.
EnvelopeEntry read_envelope_entry(const schema::Envelope_Entry& entry, const FieldLines& lines,
                                  const std::string& path, const RunSpec& spec,
                                  const HuntModel& model);

}  // namespace liftbench::bench::hunt
