#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include <liftbench/bench/rig/no_plant.hpp>
#include <liftbench/bench/rig/rig.hpp>
#include <liftbench/bench/user_plant/user_plant.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

/// While an input ramps, a plant that has no steps of its own gets a new value this often.
constexpr Duration ramp_period = 10ms;

class UserPlantResult final : public PlantResult {
public:
    UserPlantResult(std::string name, std::uint64_t steps)
        : name_{std::move(name)}, steps_{steps} {}

    void store(schema::Result& /*stored*/) const override {}
    std::vector<Row> work_rows(Duration /*duration*/) const override { return {}; }
    std::vector<Row> part_rows() const override {
        return {{"plant", fmt::format("{}, {}", name_, counted(steps_, "step"))}};
    }

private:
    std::string name_;
    std::uint64_t steps_;
};

class UserPlant final : public NoPlant {
public:
    UserPlant(const PlantFile& file, sim::Simulator& simulator)
        : file_{file},
          simulator_{simulator},
          driven_{file.input_starts},
          values_{file.input_starts},
          alarm_{simulator, sim::Phase::plant, [this] { advance(); }} {
        values_.resize(file.signals.size());
        told_ = values_;
    }

    void connect(Rig& rig) override { rig_ = &rig; }
    void set_up() override { advance(); }

    void start(const Run& /*run*/) override {
        origin_ = simulator_.now();
        advance();
    }

    std::shared_ptr<const PlantResult> result() const override {
        return std::make_shared<UserPlantResult>(printable(file_.path.filename().string()), steps_);
    }

    double signal(std::size_t place) const override { return values_[place]; }
    double sensed(std::size_t place) const override {
        return stuck_at(place).value_or(values_[place]);
    }
    void watch_signals(std::function<void()> on_change) override {
        watchers_.push_back(std::move(on_change));
    }

    void drive(std::size_t place, double value) override {
        if (!std::isfinite(value) || std::exchange(driven_[place], value) == value) return;
        if (origin_ && !failed_) alarm_.set_no_later_than(simulator_.now());
    }

    void stick_signal(std::size_t place, std::optional<double> value, const void* owner) override {
        stuck_.push_back({place, value.value_or(sensed(place)), owner});
        sensors_changed_ = true;
        advance();
    }

    void release(const void* owner) override {
        std::erase_if(stuck_, [&](const Stuck& each) { return each.owner == owner; });
        sensors_changed_ = true;
        advance();
    }

    void apply(const PlantAction& action) override {
        const auto& change = std::any_cast<const InputChange&>(action.what);
        for (const auto& [place, value] : change.values) {
            const double from = unstuck_input(place);
            // Nothing returns to a value that lies under a change which stays.
            if (change.stays)
                std::erase_if(changes_,
                              [at = place](const Change& each) { return each.place == at; });
            changes_.push_back({&change, place, from, value, simulator_.now()});
        }
        advance();
    }

    void end(const PlantAction& action) override {
        const auto& change = std::any_cast<const InputChange&>(action.what);
        std::erase_if(changes_, [&](const Change& each) {
            const bool has_arrived = simulator_.now() >= each.since + change.ramp;
            return each.origin == &change && !(change.stays && has_arrived);
        });
        advance();
    }

    void record(const std::function<void(const PlantEvent&)>& write) override {
        writers_.push_back(write);
        for (std::size_t place = 0; place < values_.size(); ++place)
            write(PlantSample{place, told_[place]}.event());
    }

private:
    struct Change {
        const InputChange* origin;
        std::size_t place;
        double from;
        double to;
        Time since;
    };

    struct Stuck {
        std::size_t place;
        double value;
        const void* owner;
    };

    Time plant_time() const { return origin_ ? simulator_.now() - *origin_ : Time{0}; }

    std::optional<double> stuck_at(std::size_t place) const {
        for (const Stuck& each : std::views::reverse(stuck_)) {
            if (each.place == place) return each.value;
        }
        return std::nullopt;
    }

    double unstuck_input(std::size_t place) const {
        for (const Change& change : std::views::reverse(changes_)) {
            if (change.place != place) continue;
            const Duration elapsed = simulator_.now() - change.since;
            if (elapsed >= change.origin->ramp) return change.to;
            return change.from + (change.to - change.from) * to_seconds(elapsed) /
                                     to_seconds(change.origin->ramp);
        }
        return driven_[place];
    }

    double of_its_type(std::size_t place, double value) const {
        const dbc::Signal& field = file_.signals[place];
        if (field.type == dbc::Signal::Type::floating) return value;
        if (field.kind == dbc::Signal::Kind::flag) return value != 0 ? 1 : 0;
        return std::round(value);
    }

    /// When a ramp next gives an input a new value.
    Time next_ramp_step() const {
        Time next = never;
        for (const Change& change : changes_) {
            const Time end = change.since + change.origin->ramp;
            if (end > simulator_.now())
                next = std::min({next, end, simulator_.now() + ramp_period});
        }
        return next;
    }

    void advance() {
        if (failed_) return;
        const std::span<double> inputs = std::span{values_}.first(driven_.size());
        for (std::size_t place = 0; place < inputs.size(); ++place)
            inputs[place] = of_its_type(place, stuck_at(place).value_or(unstuck_input(place)));
        try {
            if (!dynamics_)
                dynamics_ = file_.start(rig_->spec().seed, [this](std::string_view line) {
                    rig_->events().output("plant", line);
                });
            const Time next =
                dynamics_->step(plant_time(), inputs, std::span{values_}.subspan(inputs.size()));
            check_outputs();
            count_step();
            if (origin_)
                alarm_.set(
                    std::min(next > longest_run ? never : *origin_ + next, next_ramp_step()));
        } catch (const PlantFailure& failure) {
            failed_ = true;
            values_ = told_;
            return rig_->events().invalidate(
                fmt::format("at {:.6f} s the plant {}", to_seconds(plant_time()), failure.what()));
        }
        tell_changes();
    }

    void count_step() {
        constexpr int most_calls_at_once = 10'000;
        if (std::exchange(stepped_at_, plant_time()) != plant_time()) {
            ++steps_;
            calls_at_once_ = 0;
        } else if (++calls_at_once_ > most_calls_at_once) {
            throw PlantFailure{"never settles, since connect leads its outputs back to its inputs"};
        }
    }

    void check_outputs() {
        for (std::size_t place = driven_.size(); place < values_.size(); ++place) {
            const double value = values_[place];
            if (!std::isfinite(value))
                throw PlantFailure{fmt::format("gave {} for {}",
                                               std::isnan(value) ? "NaN" : "infinity",
                                               file_.signals[place].name)};
            values_[place] = of_its_type(place, value);
        }
    }

    void tell_changes() {
        bool changed = std::exchange(sensors_changed_, false) || !origin_;
        for (std::size_t place = 0; place < values_.size(); ++place) {
            if (std::exchange(told_[place], values_[place]) == values_[place]) continue;
            changed = true;
            for (const auto& write : writers_) write(PlantSample{place, values_[place]}.event());
        }
        if (!changed) return;
        for (const auto& watcher : watchers_) watcher();
    }

    const PlantFile& file_;
    sim::Simulator& simulator_;
    Rig* rig_ = nullptr;
    std::unique_ptr<Dynamics> dynamics_;
    std::optional<Time> origin_;
    std::vector<double> driven_;  // the inputs, as they start or as `connect` has them
    std::vector<double> values_;  // the inputs as the plant gets them, and then its outputs
    std::vector<double> told_;    // the same, as watchers and recordings last had them
    std::vector<Change> changes_;
    std::vector<Stuck> stuck_;
    bool sensors_changed_ = false;
    bool failed_ = false;
    Time stepped_at_{0};
    std::uint64_t steps_ = 0;
    int calls_at_once_ = 0;
    std::vector<std::function<void()>> watchers_;
    std::vector<std::function<void(const PlantEvent&)>> writers_;
    sim::Alarm alarm_;
};

}  // namespace

std::unique_ptr<Plant> make_user_plant(const PlantFile& file, sim::Simulator& simulator) {
    return std::make_unique<UserPlant>(file, simulator);
}

}  // namespace liftbench::bench
