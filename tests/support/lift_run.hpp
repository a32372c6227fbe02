#pragma once

#include <functional>
#include <span>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/bench/lift/lift_plant.hpp>
#include <liftbench/bench/lift/lift_result.hpp>
#include <liftbench/bench/lift/lift_type.hpp>
#include <liftbench/bench/run/run.hpp>

namespace liftbench::bench {

/// Options with the lift for their plant.
inline Options of_lift(Options options = {}) {
    options.plant = &lift_type();
    return options;
}

/// A run of the lift whose building, passengers and periods a test may still change.
struct LiftRun : RunSpec {
    // NOLINTNEXTLINE(google-explicit-constructor)
    LiftRun(const RunSpec& spec)
        : RunSpec{spec}, building{building_of(spec)}, trips{lift_setup_of(spec).trips} {}

    /// With those changes. It must not outlive this object, which owns its controllers.
    RunSpec finished() const {
        RunSpec spec = *this;
        auto changed = std::make_shared<LiftSetup>(lift_setup_of(spec));
        changed->trips = trips;
        spec.setup = changed;
        spec.plant = std::make_shared<LiftModel>(building);
        // A scenario's conditions point into the messages that it was read with.
        if (!scenario)
            spec.messages = std::make_shared<const MessageSet>(spec.plant->messages(bench));
        return spec;
    }

    plant::Building building;
    std::vector<plant::Trip> trips;
    std::function<void(Rig&)> script;  ///< called as the clock starts
};

inline Result run(const LiftRun& spec, std::span<Observer* const> observers = {}) {
    struct Starter final : Observer {
        bool wants_frames() const override { return false; }
        void started(Rig& rig) override { script(rig); }
        std::function<void(Rig&)> script;
    } starter;
    starter.script = spec.script;
    std::vector<Observer*> all{observers.begin(), observers.end()};
    if (spec.script) all.push_back(&starter);
    return run(spec.finished(), all);
}

inline const LiftResult& lift_part(const Result& result) {
    return dynamic_cast<const LiftResult&>(*result.plant);
}

}  // namespace liftbench::bench
