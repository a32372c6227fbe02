#include <map>

#include <fmt/format.h>

#include <liftbench/bench/lift/lift_model.hpp>
#include <liftbench/bench/lift/lift_plant.hpp>
#include <liftbench/bench/lift/lift_recorder.hpp>
#include <liftbench/bench/lift/lift_view.hpp>
#include <liftbench/bench/live/saved_scenario.hpp>
#include <liftbench/can_db/lift/names.hpp>

namespace liftbench::bench {

namespace {

constexpr std::size_t most_people_shown = 1000;
/// Longer lists of passengers are named by their file's path, and not copied.
constexpr std::size_t most_copied_trips = 10'000;

std::uint8_t byte_of(Floor floor) { return static_cast<std::uint8_t>(floor.number()); }

template <typename... Values>
sim::Bytes packed(Values... values) {
    sim::Bytes bytes;
    sim::Archive::packing(bytes)(values...);
    return bytes;
}

std::string trip_line(const plant::Trip& trip) {
    return fmt::format("{} {} {} {} {}", live::exact_time(trip.arrival),
                       trip.starts_in_car ? 0 : trip.from.floor.number(),
                       name_of(trip.from.hallway), trip.to.floor.number(),
                       name_of(trip.to.hallway));
}

/// bench/web/live-feed.js unpacks the same fields in the same order.
class LiftView final : public live::PlantView {
public:
    sim::Bytes setup(const RunSpec& spec) const override {
        const plant::Building& building = building_of(spec);
        std::array<std::vector<std::uint32_t>, 2> floors;  // by hallway
        building.layout.for_each_landing([&](Landing landing) {
            floors.at(index_of(landing.hallway)).push_back(byte_of(landing.floor));
        });
        return packed(building.motor.heat, static_cast<std::uint32_t>(building.layout.floors),
                      building.position(Floor{2}), building.car.capacity, floors);
    }

    void watch(Rig& rig) override {
        lift_ = &lift_of(rig);
        passengers_.emplace(rig.channels(), plant::passenger_channel,
                            [this](const auto& sample) { follow(sample.value); });
    }

    void sample(std::span<const Effect> effects, live::State& state) const override {
        const plant::Car& car = lift_->car();
        const plant::Panel& panel = lift_->panel();
        std::array<std::uint8_t, Button::count> buttons{};  // 1 lit, 2 pressed
        lift_->building().layout.for_each_button([&](Button button) {
            buttons.at(button.index()) = static_cast<std::uint8_t>((panel.shines(button) ? 1 : 0) |
                                                                   (panel.pressed(button) ? 2 : 0));
        });
        state.plant = packed(car.position(), car.velocity(), lift_->load(), car.braked(),
                             leaf_positions(*lift_), blocked_by(effects),
                             panel.lantern(Direction::up), panel.lantern(Direction::down),
                             byte_of(panel.indicator().value_or(Floor{0})), buttons);

        std::vector<Person> people;
        for (const auto& [number, person] : people_) {
            if (people.size() == most_people_shown) break;
            people.push_back(person);
        }
        state.work = packed(std::move(people));
    }

    bool is_brief(const PlantAction& action) const override {
        return action.what.type() == typeid(step::Press) && action.lasts < 1s;
    }

    std::optional<SavedWork> saved_work(const RunSpec& spec) const override {
        const std::vector<plant::Trip>& trips = lift_setup_of(spec).trips;
        const bool many = trips.size() > most_copied_trips;
        if (trips.empty() || (many && spec.scenario && spec.files.size() == 1)) return std::nullopt;
        SavedWork work{"passengers"};
        if (many) {
            work.file = weakly_canonical(absolute(spec.files.back()));
        } else {
            for (const plant::Trip& trip : trips) work.lines.push_back(trip_line(trip));
        }
        return work;
    }

private:
    /// A person as three bytes: the floor, which is 0 in the car; the hallway; and the floor to go
    /// to.
    using Person = std::array<std::uint8_t, 3>;

    void follow(const plant::PassengerState& person) {
        const bool riding = person.whereabouts == plant::Whereabouts::in_car;
        people_[person.number] = {byte_of(riding ? Floor{0} : person.landing.floor),
                                  static_cast<std::uint8_t>(person.landing.hallway),
                                  byte_of(person.trip.to.floor)};
        if (person.whereabouts == plant::Whereabouts::finished) people_.erase(person.number);
    }

    /// Whether each doorway is blocked, by hallway.
    static std::array<bool, 2> blocked_by(std::span<const Effect> effects) {
        std::array<bool, 2> blocked{};
        for (const Effect& effect : effects) {
            const Step* const* begun = std::get_if<const Step*>(&effect.begun);
            const auto* action =
                begun == nullptr ? nullptr : std::get_if<PlantAction>(&(*begun)->action);
            const auto* obstruct =
                action == nullptr ? nullptr : std::any_cast<step::Obstruct>(&action->what);
            if (obstruct != nullptr) blocked.at(index_of(obstruct->hallway)) = true;
        }
        return blocked;
    }

    const plant::Lift* lift_ = nullptr;
    std::map<std::size_t, Person> people_;
    std::optional<sim::Subscription<plant::PassengerState>> passengers_;
};

}  // namespace

std::unique_ptr<live::PlantView> lift_view() { return std::make_unique<LiftView>(); }

}  // namespace liftbench::bench
