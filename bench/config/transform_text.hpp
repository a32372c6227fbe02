#pragma once

#include <string>
#include <string_view>

#include <liftbench/bench/spec/connection.hpp>

namespace liftbench::bench {

/// A signal's name, and what is done to its value.
struct TransformText {
    std::string signal;  ///< empty for a constant
    Transform transform;
    bool scales = false;   ///< the text multiplies or divides the signal
    bool is_plain = true;  ///< the text is only a name
};

/// Reads `NAME`, `not NAME`, or a name with `*`, `/`, `+`, `-` and brackets of numbers. Throws
/// InputError.
TransformText parse_transform(std::string_view text, const Location& where);

}  // namespace liftbench::bench
