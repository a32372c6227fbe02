#pragma once

// The arithmetic that a scenario writes in `$(...)`, `let`, `needs` and `if`.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include <liftbench/can_db/support/error.hpp>

namespace liftbench::bench::formula {

/// A number, or a word such as `Front`. True is 1, and false is 0.
using Value = std::variant<double, std::string>;

/// Gives the value of a name, or of a function with its arguments. The name is in lower case.
/// Throws InputError.
using Lookup = std::function<Value(const std::string& name, std::span<const Value> arguments,
                                   const Location&)>;

/// Evaluates a formula, which may use `+ - * /`, comparisons, `not`, `and`, `or` and brackets.
/// Throws InputError.
Value evaluate(std::string_view text, const Lookup& lookup, const Location& where);

/// `text`, with the value of each `$(formula)` in its place. Throws InputError.
std::string fill_in(std::string_view text, const Lookup& lookup, const Location& where);

/// The value as a number. Throws InputError if it is a word.
double number(const Value& value, const Location& where);

}  // namespace liftbench::bench::formula
