#pragma once

#include <memory>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/config/yaml_loader.hpp>
#include <liftbench/bench/live/plant_view.hpp>

namespace liftbench::bench::live {

/// A time as text, exact to the nanosecond: `2.5s`.
std::string exact_time(Time time);

/// What the user did, and when. With no keys, the run only lasts until then.
struct Action {
    Time time{0};
    std::shared_ptr<const KeyValues> keys;
};

/// The options of a live run that its saved scenario needs too, and cannot hold.
std::vector<std::string> options_outside_file(const Options& options);

/// Writes scenario files that repeat a live run: the run's own file and options, with the user's
/// actions added to the file's. The files can be kept in any folder.
class SavedScenario {
public:
    /// `spec` is what `options` and one input resolved to. Throws UserError.
    SavedScenario(const RunSpec& spec, const Options& options, const PlantView& view);

    /// The text of the scenario file, which has a `duration` only if one is given here. Any thread
    /// may call this.
    std::string text(const std::vector<Action>& actions, Duration duration) const;

private:
    struct Line {
        Time time;
        std::string text;
    };

    std::string head_;
    std::vector<Line> actions_;  // the actions of the run's own file
    bool ascii_;  // the file must read the same in the run's encoding, which is not UTF-8
};

}  // namespace liftbench::bench::live
