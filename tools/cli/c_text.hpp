#pragma once

// Users' names and text, as parts of C source.

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>

namespace liftbench::cli {

/// `EngineRPM 2` gives `engine_rpm_2`. The result has only letters, digits and single underscores
/// between them, and is never empty.
std::string snake_case(std::string_view name);

std::string upper_case(std::string text);

/// A comment that holds any text, in lines of up to 100 columns where the words allow that.
std::string c_comment(std::string_view text, std::string_view indent = "");

/// A literal of the type `double` with exactly this value, which must be finite.
std::string c_double(double value);

/// Hands out the identifiers of one scope, each once. Letter case does not tell two apart.
class CNames {
public:
    /// A spelling of `wanted` that is free with each of these endings, and is no keyword or common
    /// macro of C or C++. `wanted` must be in snake case, and may begin with a digit.
    std::string claim(std::string wanted, std::initializer_list<std::string_view> endings = {""});

private:
    std::set<std::string> taken_;
};

}  // namespace liftbench::cli
