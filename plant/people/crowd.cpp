#include <algorithm>
#include <string>

#include <liftbench/plant/people/crowd.hpp>

namespace liftbench::plant {

Crowd::Crowd(Lift& lift, std::span<const Trip> trips, std::uint32_t seed)
    : lift_{lift},
      trips_{trips},
      origin_{lift.now()},
      random_{seed, "passengers"},
      line_order_{seed, "line order"},
      scorecard_{lift.channels(), trips.size()},
      doorways_{Doorway{lift.simulator(), lift.door(Hallway::front)},
                Doorway{lift.simulator(), lift.door(Hallway::back)}},
      indicated_{lift.panel().indicator()},
      arrival_{lift.simulator(), sim::Phase::plant, [this] { admit_arrivals(); }},
      overload_{lift.simulator(), sim::Phase::plant, [this] { sound_alarm(); }} {
    lift.listen(*this);
    for (const Hallway hallway : front_and_back) {
        if (!lift.door(hallway).closed())
            opened_at_[index_of(hallway)] = lift.car().landing(hallway);
    }
    if (!trips.empty()) arrival_.set(origin_ + trips.front().arrival);
}

void Crowd::admit_arrivals() {
    double boarded = 0;
    while (arrivals_ < trips_.size() && origin_ + trips_[arrivals_].arrival <= lift_.now()) {
        const Trip& trip = trips_[arrivals_++];
        admit(trip);
        if (trip.starts_in_car) boarded += lift_.building().people.weight;
    }
    if (boarded > 0) lift_.add_load(boarded);
    if (arrivals_ < trips_.size()) arrival_.set(origin_ + trips_[arrivals_].arrival);
}

void Crowd::add(Landing from, Landing to) {
    scorecard_.expect_one_more();
    admit({.arrival = lift_.now() - origin_, .from = from, .to = to});
}

void Crowd::admit(const Trip& trip) {
    const std::size_t number = ++admitted_;
    Passenger& person =
        present_.try_emplace(number, *this, lift_, number, trip, draw_traits(trip)).first->second;
    (trip.starts_in_car ? riders_ : waiting_[trip.from.index()]).push_back(&person);
    entries_.try_emplace(number, lift_.channels(), passenger_channel,
                         sim::WriteOptions{.label = "passenger " + std::to_string(number),
                                           .arity = sim::Arity::zero_or_more});
    publish(person, trip.starts_in_car ? Whereabouts::in_car : Whereabouts::waiting, trip.from);
}

void Crowd::publish(const Passenger& person, Whereabouts whereabouts, Landing landing) {
    const Duration elapsed = lift_.now() - origin_ - person.trip().arrival;
    entries_.at(person.number())
        .write(lift_.now(), {person.number(), person.trip(), whereabouts, landing, elapsed,
                             person.satisfaction()});
}

Traits Crowd::draw_traits(const Trip& trip) {
    const PeopleSettings& people = lift_.building().people;
    const auto whole = [&](Range<int> r) {
        return static_cast<int>(random_.between(r.least, r.most));
    };
    const auto time = [&](Range<Duration> r) { return random_.between(r.least, r.most); };
    Traits traits{.width = whole(people.width),
                  .press = time(people.press),
                  .crossing = time(people.crossing),
                  .backing_out = time(people.backing_out),
                  .missed_openings = whole(people.missed_openings),
                  .direction = random_.chance(0.5) ? Direction::up : Direction::down};
    if (trip.from.floor != trip.to.floor) traits.direction = trip.from.floor.towards(trip.to.floor);
    if (!lift_.building().layout.has(Button{trip.from, traits.direction})) {
        traits.direction = opposite(traits.direction);
    }
    return traits;
}

void Crowd::entered(Passenger& person) {
    std::erase(waiting_[person.landing().index()], &person);
    riders_.push_back(&person);
    publish(person, Whereabouts::in_car, person.landing());
    lift_.add_load(lift_.building().people.weight);
}

void Crowd::stepped_out(Passenger& person) {
    std::erase(riders_, &person);
    waiting_[person.landing().index()].push_back(&person);
    publish(person, Whereabouts::waiting, person.landing());
    lift_.add_load(-lift_.building().people.weight);
}

void Crowd::finished(Passenger& person, Landing landing) {
    std::erase(riders_, &person);
    lift_.add_load(-lift_.building().people.weight);
    departed_ = present_.extract(person.number());
    publish(person, Whereabouts::finished, landing);
    entries_.erase(person.number());
}

void Crowd::sound_alarm() {
    if (!lift_.overloaded()) {
        overload_.cancel();
        return;
    }
    overload_.set_after(lift_.building().people.overload_repeat);
    if (!riders_.empty()) riders_.back()->send_out();
    tell_those_at_open_doors(&Passenger::stand_back);
}

void Crowd::tell_those_at_open_doors(void (Passenger::*event)()) {
    for (const std::optional<Landing>& landing : opened_at_) {
        if (!landing) continue;
        for (Passenger* person : waiting_[landing->index()]) (person->*event)();
    }
}

void Crowd::door_opened(Hallway hallway) {
    const std::optional<Landing> landing = lift_.car().landing(hallway);
    opened_at_[index_of(hallway)] = landing;
    for (Passenger* person : riders_) person->door_opened(hallway);
    if (!landing) return;
    if (lift_.building().people.random_order) shuffle_line(*landing);
    for (Passenger* person : waiting_[landing->index()]) person->door_opened(hallway);
}

// std::shuffle would draw differently with each standard library.
void Crowd::shuffle_line(Landing landing) {
    std::vector<Passenger*> unplaced = waiting_[landing.index()];
    while (!unplaced.empty()) {
        const auto drawn = unplaced.begin() + line_order_.between(0, std::ssize(unplaced) - 1);
        (*drawn)->go_to_end_of_line();
        std::iter_swap(drawn, unplaced.end() - 1);
        unplaced.pop_back();
    }
}

void Crowd::door_shut(Hallway hallway) {
    const std::optional<Landing> landing =
        std::exchange(opened_at_[index_of(hallway)], std::nullopt);
    for (Passenger* person : riders_) person->door_shut(hallway);
    if (!landing) return;
    for (Passenger* person : waiting_[landing->index()]) person->door_shut(hallway);
}

void Crowd::lamp_changed(Button button) {
    if (lift_.panel().shines(button)) return;
    for (Passenger* person : button.in_car() ? riders_ : waiting_[button.landing.index()]) {
        if (person->button() == button) person->wake();
    }
}

void Crowd::lantern_changed(Direction /*direction*/) { tell_those_at_open_doors(&Passenger::wake); }

void Crowd::indicator_changed() {
    const std::optional<Floor> shown = lift_.panel().indicator();
    if (!shown) return;
    const std::optional<Floor> before = std::exchange(indicated_, shown);
    if (!before || before == shown) return;
    for (Passenger* person : riders_) person->indicator_moved(*before, *shown);
}

void Crowd::trip_started(Direction direction) {
    for (Passenger* person : riders_) person->car_left(direction);
}

}  // namespace liftbench::plant
