#pragma once

#include <string>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/config/yaml_loader.hpp>

namespace liftbench::schema {
class Node;
}

namespace liftbench::bench {

/// Reads the keys that only an emulated node has. Throws InputError.
void read_chip(const schema::Node& entry, const FieldLines& lines, const std::string& path,
               NodeSpec::Board& board);

/// Reads the `NODE[:PORT]` of `--gdb`, and returns the node's name. Throws InputError.
std::string read_gdb_option(const std::string& text, ChipDebugging& debugging);

/// Gives `--gdb` and `--coverage` to the nodes that they are for. Throws InputError.
void apply_debug_options(const Options& options, RunSpec& spec);

}  // namespace liftbench::bench
