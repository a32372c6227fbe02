#pragma once

#include <string>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/hunt/envelope.hpp>

namespace liftbench::schema {
class Envelope_Entry;  // NOLINT(readability-identifier-naming)
}

namespace liftbench::bench::hunt {

/// Resolves the entry at `path` of an envelope for the building and bench of `spec`. Throws
/// InputError.
EnvelopeEntry read_allowance(const schema::Envelope_Entry& entry, const FieldLines& lines,
                             const std::string& path, const RunSpec& spec,
                             const MessageSet& messages);

}  // namespace liftbench::bench::hunt
