#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <liftbench/bench/rig/wires.hpp>
#include <liftbench/bench/spec/plant_model.hpp>
#include <liftbench/can_db/core/endpoint.hpp>
#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::schema {
class Result;
}

namespace liftbench::bench {

class Rig;

/// A plant's part of a run's result.
class PlantResult {
public:
    struct Row {
        std::string label;
        std::string text;
    };

    virtual ~PlantResult() = default;

    virtual void store(schema::Result& stored) const = 0;

    /// The summary's rows about the work that was done. If there are none, it gives the run's time.
    virtual std::vector<Row> work_rows(Duration duration) const = 0;

    /// The summary's rows about the plant's parts, which follow those about the bus.
    virtual std::vector<Row> part_rows() const { return {}; }
};

/// The machine that the firmware controls, as it runs. A function with a default body is optional.
class Plant : public WiredPlant {
public:
    /// What the plant may ask and tell of the run, from the start of the scenario's clock.
    struct Run {
        /// The plant's last work is done, or it has given up on it.
        std::function<void()> work_over;

        /// Whether a step, an action or a client is still to come.
        std::function<bool()> steps_remain;

        /// Whether a step expects this monitor to trip.
        std::function<bool(std::string_view monitor)> expects;
    };

    struct Work {
        std::size_t done = 0;
        std::size_t total = 0;
    };

    virtual ~Plant() = default;

    // The channels of the plant's parts.

    virtual sim::Channels& channels() = 0;

    /// The bus endpoint of the plant's sensors.
    virtual Endpoint& endpoint() = 0;

    /// Called once the rig has its bus, wires and findings, which outlast every later call. From
    /// now on the plant publishes its wires and reports to the rig, and calls `Rig::halt` when it
    /// must stop.
    virtual void connect(Rig& rig) = 0;

    // The course of a run, in this order.

    /// Takes the state in which the run begins. No node has power yet.
    virtual void set_up() {}

    /// While the plant is held, firmware that is up early cannot move it from its starting state.
    virtual void hold(bool /*held*/) {}

    /// The scenario's clock starts: work begins to come, and the plant's monitors watch.
    virtual void start(const Run& /*run*/) {}

    /// Called ten times a second.
    virtual void tick() {}

    /// Whether the run must go on for the plant's work.
    virtual bool busy() const { return false; }
    virtual Work work() const { return {}; }

    /// Adds a few words for the terminal, such as how much is done. It must not allocate.
    virtual void describe_progress(fmt::memory_buffer& /*line*/) const {}

    /// A step has expected the plant to halt, so work that is left undone is no fault.
    virtual void excuse_work() {}

    /// Whether the plant is in motion. A run that cannot go on still shows the plant coming to
    /// rest.
    virtual bool moving() const { return false; }

    /// The run ends early, for this reason. The plant reports the work that is left undone. If all
    /// of that is yet to come, the firmware is not to blame, and this names it instead.
    virtual std::optional<std::string> cut_short(const std::string& /*why*/) {
        return std::nullopt;
    }

    /// The run ends with its steps done.
    virtual void finish() {}

    virtual std::shared_ptr<const PlantResult> result() const { return nullptr; }

    // The value of a signal, by its index in `PlantModel::signals`.

    virtual double signal(std::size_t place) const = 0;

    /// The signal as a sensor passes it on, which differs while an output is stuck.
    virtual double sensed(std::size_t place) const { return signal(place); }

    /// Writes an input for `connect`.
    virtual void drive(std::size_t /*place*/, double /*value*/) {}

    /// Sticks a signal at a value, or at its present one, until `release` with the same `owner`.
    virtual void stick_signal(std::size_t /*place*/, std::optional<double> /*value*/,
                              const void* /*owner*/) {}
    virtual void release(const void* /*owner*/) {}

    /// `on_change` is called whenever a signal may have jumped, or changed its course.
    virtual void watch_signals(std::function<void()> on_change) = 0;

    /// `flows` says whether the signal changes between calls of `on_change`. If it does,
    /// `next_passing` says when it next passes `level`.
    virtual bool flows(std::size_t /*place*/) const { return false; }
    virtual Time next_passing(std::size_t /*place*/, double /*level*/) const { return never; }

    /// When a signal that does not flow must next be read, because it may change without a call.
    virtual Time next_reading(std::size_t /*place*/, bool /*just_changed*/) const { return never; }

    // What scenarios do to the plant.

    /// `action` must outlive the run. `end` undoes what `apply` began with the same object, unless
    /// the action is over.
    virtual void apply(const PlantAction& /*action*/) {}
    virtual void end(const PlantAction& /*action*/) {}

    /// Why an action that `apply` began has had no effect so far, or empty if it has had one.
    virtual std::string_view why_no_effect(const PlantAction& /*action*/) const { return {}; }

    /// The scenario has sent this frame, perhaps in a controller's place.
    virtual void scenario_sent(FrameId /*id*/) {}

    /// Makes a part of `PlantSyntax::find_failing_part` fail, or work again.
    virtual void fail(std::size_t /*part*/, bool /*failed*/) {}

    /// Sticks the part of this ID at `value`, or frees it if `value` is null. Nobody is told of a
    /// sensor's new reading until `readings_changed`.
    virtual void stick(FrameId /*part*/, const Frame* /*value*/) {}
    virtual void readings_changed() {}

    /// Whether this part, stuck as it is now, can mislead firmware.
    virtual bool misleads(FrameId /*part*/) const { return true; }

    /// This wire's node has not written it since it started, although its grace is over.
    virtual void left_at_rest(const MessageInfo& /*wire*/) {}

    // What `bus-contract` must forgive.

    /// Whether a controller that has just started may wait for `input` before it first sends
    /// `message`.
    virtual bool waits_for(const MessageInfo& /*message*/, const MessageInfo& /*input*/) const {
        return false;
    }

    /// Whether a fault gives the sender of this message a reason to withhold it.
    virtual bool may_withhold(const MessageInfo& /*message*/) const { return false; }

    // Recordings.

    /// From now on the plant passes what a recording should hold of it to `write`.
    virtual void record(const std::function<void(const PlantEvent&)>& /*write*/) {}

    /// Records the plant's present state, if that has changed.
    virtual void record_state() {}
};

}  // namespace liftbench::bench
