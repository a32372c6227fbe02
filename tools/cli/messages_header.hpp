#pragma once

#include <string>
#include <string_view>

#include "dbc_node.hpp"

namespace liftbench::cli {

/// How every generated header begins.
inline constexpr std::string_view generated_mark = "/* Written by `liftbench generate`.";

/// A header for C99 and C++ that packs and unpacks the messages that a node sends and receives. All
/// of its names begin with `prefix`. Throws UserError if that is no identifier.
std::string messages_header(const DbcNode& node, const std::string& prefix);

}  // namespace liftbench::cli
