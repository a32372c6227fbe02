#pragma once

#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/lift/config/building_values.hpp>
#include <liftbench/bench/spec/plant_model.hpp>

namespace liftbench::bench {

/// Fits a scenario file to a building: checks its `needs`, and gives each name of its `let` a
/// value. A landing is the nearest that meets its condition and leaves one for each later landing.
class LiftValues final : public ScenarioValues {
public:
    /// The building must outlive this object. Throws InputError.
    LiftValues(const schema::Scenario& file, const FieldLines& lines,
               const plant::Building& building);

    /// What the building lacks for the scenario, with file and line. If it lacks anything, the
    /// names of `let` have no values.
    std::optional<std::string> lack() const override { return lack_; }

    /// `holds` and `fill_in` throw InputError.
    bool holds(const std::string& condition, const Location& where) const override;
    std::string fill_in(const std::string& text, const Location& where) const override;

private:
    struct Entry {
        std::string name;
        Location where;
        std::string formula;            ///< a value, or the condition that a landing must meet
        std::vector<Landing> landings;  ///< the nearest first; none for a value
    };

    formula::Lookup lookup() const;
    std::vector<Entry> read_entries(const schema::Scenario& file, const FieldLines& lines) const;
    bool choose(const std::vector<Entry>& entries, std::size_t index);
    void note_lack(const Location& where, const std::string& what);

    const plant::Building& building_;
    BuildingValues values_;
    std::optional<std::string> lack_;
    std::size_t furthest_ = 0;  ///< the last entry that the search has come to
    std::size_t effort_ = 0;    ///< characters of formulas that the search has evaluated
};

}  // namespace liftbench::bench
