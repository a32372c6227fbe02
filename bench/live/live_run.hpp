#pragma once

#include <memory>
#include <string>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/bench/live/plant_view.hpp>
#include <liftbench/bench/rig/observer.hpp>
#include <liftbench/bench/scenario/run_driver.hpp>
#include <liftbench/bench/suite/outcome.hpp>

namespace liftbench::bench::live {

struct Settings {
    std::string listen = "0";
    double speed = 1;
    bool paused = false;

    /// The run lasts until a browser finishes it. Any run does so from the user's first action on.
    /// Its duration ends it all the same.
    bool held = false;
};

/// One run in the live view: it shows the run to the browsers, and obeys them. This object must
/// observe and drive the run, and must outlive it. Only a pause or a speed in virtual time ever
/// makes the run wait.
class LiveRun {
public:
    /// Begins to listen. `spec` is what `options` and one input resolved to. Throws UserError.
    LiveRun(const RunSpec& spec, const Options& options, std::unique_ptr<PlantView> view,
            const Settings& settings);
    LiveRun(const LiveRun&) = delete;
    LiveRun& operator=(const LiveRun&) = delete;
    ~LiveRun();

    Observer& observer();
    RunDriver& driver();
    std::string url() const;
    bool on_loopback() const;

    /// A scenario file that repeats the run so far.
    std::string scenario() const;

    /// Sends the browsers their last message: how the run went, or why it could not begin. Only the
    /// first call counts.
    void conclude(const Outcome& outcome);
    void refuse(const std::string& why);

private:
    class Driver;
    std::unique_ptr<Driver> driver_;
};

}  // namespace liftbench::bench::live
