#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <liftbench/bench/spec/field_lines.hpp>

namespace liftbench::schema {
class Scenario;
}

namespace liftbench::bench {

/// One value for each variable of a scenario's `matrix`.
class Combination {
public:
    void add(const std::string& name, const std::string& value) {
        values_.emplace_back(name, value);
    }

    /// `NAME=VALUE` for each variable.
    std::vector<std::string> words() const;

    /// Puts the values in place of `$NAME` and `${NAME}`, and `$` in place of `$$`. Throws
    /// InputError for a name that is no variable.
    std::string fill_in(const std::string& text, const Location& where);

    /// Throws InputError if `fill_in` has never met one of the variables.
    void require_all_used(const FieldLines& lines) const;

private:
    std::vector<std::pair<std::string, std::string>> values_;
    std::set<std::size_t> used_;
};

/// Every combination of a scenario's matrix, the last variable changing fastest. Where `wanted` has
/// `NAME=VALUE` for a variable, only those values count. Throws InputError.
std::vector<Combination> combinations_of(const schema::Scenario& file, const FieldLines& lines,
                                         const std::vector<std::string>& wanted);

}  // namespace liftbench::bench
