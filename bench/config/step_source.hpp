#pragma once

#include <optional>
#include <string>

#include <scenario.pb.h>

#include <liftbench/bench/config/targets.hpp>
#include <liftbench/bench/spec/scenario.hpp>
#include <liftbench/can_db/support/quantity.hpp>

namespace liftbench::bench {

/// One step of a file, while it is read.
struct StepSource {
    const schema::Step& entry;
    const FieldLines& lines;
    const std::string& path;
    const RunSpec& spec;
    std::filesystem::path folder;  ///< from which its paths count

    bool has(const std::string& key) const { return lines.has(path + "." + key); }
    Location at(const std::string& key) const { return lines.of(path + "." + key); }

    Duration within() const { return from_seconds(entry.within()); }
    Duration every() const { return has("every") ? from_seconds(entry.fault().every()) : never; }
    Duration lasts(Duration usual) const {
        return entry.has_for_() ? from_seconds(entry.for_()) : usual;
    }
    std::optional<BusIndex> bus() const {
        if (!entry.has_bus()) return std::nullopt;
        return find_bus(spec.bench, entry.bus(), at("bus"));
    }
};

/// A step's action, and its text after its key.
struct StepMeaning {
    Step::Action action;
    std::string subject;
};

/// Refuses a step `set` whose `for` is shorter than its `over`.
void require_ramp_fits(const StepSource& source);

/// Refuses a step that would set a signal which `connect` drives.
void require_undriven(const StepSource& source, const Signal& signal);

/// Whether a step `set` is for the inputs of a user's plant.
bool sets_plant(const StepSource& source);
StepMeaning read_plant_set(const StepSource& source);

/// Whether a step `set` is for a node's pins.
bool sets_pins(const StepSource& source);
StepMeaning read_pin_set(const StepSource& source);

// Each of these reads the step of its name, and throws InputError.

StepMeaning read_send(const StepSource& source);
StepMeaning read_set(const StepSource& source);
StepMeaning read_expect_frame(const StepSource& source);
StepMeaning read_expect_no_frame(const StepSource& source);
StepMeaning read_play(const StepSource& source);
StepMeaning read_uds(const StepSource& source);
StepMeaning read_type(const StepSource& source);
StepMeaning read_expect_output(const StepSource& source);

}  // namespace liftbench::bench
