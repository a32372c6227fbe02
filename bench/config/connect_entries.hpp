#pragma once

#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench {

struct BenchSource;

/// Reads a bench file's `connect` into `spec`, which has its bench, plant and messages. Throws
/// InputError.
void read_connections(const BenchSource& source, RunSpec& spec);

/// Whether two targets cannot both have a source.
bool drive_the_same(const Signal& one, const Signal& other);

}  // namespace liftbench::bench
