#pragma once

#include <string>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/spec/fault.hpp>

namespace liftbench::schema {
class Fault;
}

namespace liftbench::bench {

/// Resolves the entry at `path` of a file against the plant, bench and bit rate of `spec`.
/// Throws InputError.
Fault read_fault(const schema::Fault& entry, const FieldLines& lines, const std::string& path,
                 const RunSpec& spec);

/// Moves each of a fault's stuck signals that is in a mapped message to the user's signal for it.
/// Throws InputError.
void stick_in_carriers(Fault& fault, const MessageSet& messages, const Location& where);

}  // namespace liftbench::bench
