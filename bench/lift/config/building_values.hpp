#pragma once

#include <map>
#include <span>
#include <string>

#include <liftbench/bench/config/formula.hpp>
#include <liftbench/plant/lift/building.hpp>

namespace liftbench::bench {

/// What a scenario's formulas can name: a building's settings, what follows from them, and the
/// scenario's own values. Numbers are in seconds, metres and pounds.
class BuildingValues {
public:
    /// The building must outlive this object.
    explicit BuildingValues(const plant::Building& building);

    /// Whether a value, a landing or a function has this name.
    bool has(const std::string& name) const;

    void set(const std::string& name, formula::Value value) { values_[name] = std::move(value); }

    /// Sets `name` to `3_Front`, as signals spell it, and `name.floor` and the like to its parts.
    void set(const std::string& name, Landing landing);

    /// Looks up a name, as a `formula::Lookup` does.
    formula::Value find(const std::string& name, std::span<const formula::Value> arguments,
                        const Location& where) const;

private:
    const plant::Building& building_;
    std::map<std::string, formula::Value> values_;
};

}  // namespace liftbench::bench
