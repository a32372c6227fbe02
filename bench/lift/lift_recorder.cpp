#include <utility>

#include <liftbench/bench/lift/lift_recorder.hpp>

namespace liftbench::bench {

LiftRecorder::LiftRecorder(plant::Lift& lift, std::function<void(const PlantEvent&)> write)
    : lift_{lift},
      write_{std::move(write)},
      passengers_{lift.channels(), plant::passenger_channel,
                  [this](const auto& person) { passenger_moved(person.value); }} {
    lift.listen(*this);
}

void LiftRecorder::sample() {
    const plant::Car& car = lift_.car();
    const PlantEvent event = LiftRecords::event_of(LiftRecords::State{
        car.position(), car.velocity(), lift_.load(), car.braked(), leaf_positions(lift_)});
    if (std::exchange(last_sample_, event) != event) write_(event);
}

void LiftRecorder::passenger_moved(const plant::PassengerState& person) {
    using Stage = LiftRecords::Move::Stage;
    Stage stage = person.landing == person.trip.to ? Stage::delivered : Stage::astray;
    if (person.whereabouts == plant::Whereabouts::waiting) stage = Stage::waiting;
    if (person.whereabouts == plant::Whereabouts::in_car) stage = Stage::in_car;
    const bool arrives = person.number > arrivals_;
    if (arrives) arrivals_ = person.number;
    write_(LiftRecords::event_of(LiftRecords::Move{static_cast<std::uint32_t>(person.number), stage,
                                                   person.landing, person.trip.to, arrives}));
}

std::array<double, 4> leaf_positions(const plant::Lift& lift) {
    const auto leaf = [&](Hallway hallway, Side side) {
        return lift.door(hallway).leaf(side).position();
    };
    return {leaf(Hallway::front, Side::left), leaf(Hallway::front, Side::right),
            leaf(Hallway::back, Side::left), leaf(Hallway::back, Side::right)};
}

}  // namespace liftbench::bench
