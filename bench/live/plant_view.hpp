#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/bench/live/view.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/scenario/effects.hpp>

namespace liftbench::bench::live {

/// A plant's part of the live view, for one run. Its bytes are for the page's own code to unpack.
class PlantView {
public:
    /// The work of a run as one key of a scenario file: a list of lines, or else the path of a
    /// file.
    struct SavedWork {
        std::string key;
        std::vector<std::string> lines;
        std::string file;
    };

    virtual ~PlantView() = default;

    /// The plant's data that stays the same throughout the run.
    virtual sim::Bytes setup(const RunSpec& /*spec*/) const { return {}; }
    /// Called as the clock starts. `rig` outlasts every later call of `sample`.
    virtual void watch(Rig& /*rig*/) {}
    /// Sets `state.plant` and `state.work`.
    virtual void sample(std::span<const Effect> /*effects*/, State& /*state*/) const {}
    /// Whether an action is over too soon to be listed among the effects.
    virtual bool is_brief(const PlantAction& /*action*/) const { return false; }

    /// What a saved scenario gives in place of the key for the work in the run's own file, if
    /// anything.
    virtual std::optional<SavedWork> saved_work(const RunSpec& /*spec*/) const {
        return std::nullopt;
    }
};

}  // namespace liftbench::bench::live
