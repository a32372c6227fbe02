#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include <liftbench/bench/os/json_fwd.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {

/// A whole number is written without a decimal point.
Json json_number(double value);

Json json_rounded(double value, int decimals);

inline Json json_seconds(Duration time) { return json_number(to_seconds(time)); }

/// The value, or null.
template <typename Value>
Json json_or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json{};
}

/// Parses JSON. Returns null for invalid JSON.
Json parse_json_or_null(std::string_view text);

/// The value as one line of JSON, with a line end. Texts must be `printable`.
std::string json_line(const Json& value);

}  // namespace liftbench::bench
