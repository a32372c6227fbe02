#pragma once

#include <string>

#include <liftbench/bench/spec/field_lines.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::schema {
class IoBoard;
}

namespace liftbench::bench {

/// Reads which pins of a node's I/O board go where. `path` is that of the key `io`. Throws
/// InputError.
void read_io_pins(const schema::IoBoard& entry, const FieldLines& lines, const std::string& path,
                  IoWiring& io);

}  // namespace liftbench::bench
