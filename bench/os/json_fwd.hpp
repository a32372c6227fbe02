#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace liftbench::bench {

/// A JSON value whose members keep the order in which they were added.
using Json = nlohmann::ordered_json;

/// A user's text as a JSON string, made printable as in results. The result is a YAML string too.
std::string json_string(std::string_view text);

}  // namespace liftbench::bench
