#pragma once

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::schema {
class Node;
}

namespace liftbench::bench {

/// Reads where a node of a bench file runs, and the keys of that placement. `path` is the entry's
/// path in `lines`, and `node.folder` must be set. Throws UserError.
void read_placement(const schema::Node& entry, const FieldLines& lines, const std::string& path,
                    bool has_wires, NodeSpec& node);

}  // namespace liftbench::bench
