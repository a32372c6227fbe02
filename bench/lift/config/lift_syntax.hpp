#pragma once

#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/plant/lift/building.hpp>

namespace liftbench::bench {

/// What the lift adds to scenario files. lift_keys.proto has its keys.
class LiftSyntax final : public PlantSyntax {
public:
    explicit LiftSyntax(const plant::Building& building) : building_{building} {}

    std::unique_ptr<ScenarioValues> values(const ScenarioSource& source) const override;
    void read_setup(const ScenarioSource& source, RunSpec& spec) const override;
    std::shared_ptr<const PlantSetup> read_work(const std::filesystem::path& file,
                                                const std::string& encoding) const override;
    std::span<const StepKind> step_kinds() const override;
    StepEntry read_step(const std::string& kind, const schema::Step& entry, const Location& where,
                        const MessageSet& messages) const override;
    FailingPart find_failing_part(const std::string& name, const Location& where) const override;
    /// The controllers that the scenario declares, reads, presses, breaks or sets to work. If there
    /// are none, all controllers.
    Controllers subjects(const Scenario& scenario, const RunSpec& spec,
                         const Controllers& declared) const override;

private:
    const plant::Building& building_;
};

}  // namespace liftbench::bench
