#include <algorithm>
#include <utility>

#include <liftbench/plant/people/crowd.hpp>
#include <liftbench/plant/people/passenger.hpp>

namespace liftbench::plant {
namespace {

// What an annoyance leaves of a passenger's satisfaction.
constexpr double serious = 0.5;
constexpr double moderate = 0.8;
constexpr double slight = 0.9;

}  // namespace

Passenger::Passenger(Crowd& crowd, Lift& lift, std::size_t number, const Trip& trip,
                     const Traits& traits)
    : crowd_{crowd},
      lift_{lift},
      habits_{lift.building().people},
      number_{number},
      trip_{trip},
      traits_{traits},
      arrived_{lift.now()},
      landing_{trip.from},
      in_car_{trip.starts_in_car},
      ticket_{crowd.next_ticket()},
      lamp_rhythm_{lift.now() + habits_.lamp_look},
      door_look_{lift.simulator(), sim::Phase::plant, [this] { look_at_door(); }},
      lamp_look_{lift.simulator(), sim::Phase::plant, [this] { look_at_lamp(); }},
      release_{lift.simulator(), sim::Phase::plant, [this] { release_button(); }} {
    wake();
}

Button Passenger::button() const {
    return in_car_ ? Button{trip_.to, Direction::stop} : Button{landing_, traits_.direction};
}

void Passenger::door_opened(Hallway hallway) {
    if (!in_car_ && hallway == landing_.hallway && !standing_back_ &&
        lift_.now() >= stand_back_until_) {
        if (!std::exchange(saw_opening_, true)) turned_away_ = false;
    }
    wake();
}

void Passenger::door_shut(Hallway hallway) {
    if (hallway == landing_.hallway && std::exchange(standing_back_, false)) {
        stand_back_until_ = lift_.now() + habits_.back_off;
        lamp_rhythm_ = stand_back_until_;
    }
    wake();
}

void Passenger::car_left(Direction direction) {
    if (expected_ == opposite(direction)) satisfaction_ *= serious;
    expected_ = Direction::stop;
    watching_lantern_ = false;
}

void Passenger::indicator_moved(Floor from, Floor to) {
    const Floor destination = trip_.to.floor;
    const bool passed = destination.towards(to) == from.towards(to) &&
                        from.towards(destination) != to.towards(from);
    if (passed && lift_.car().moving()) satisfaction_ *= serious;
}

void Passenger::go_to_end_of_line() {
    if (crossing()) return;
    queue_at(std::nullopt);
    ticket_ = crowd_.next_ticket();
}

void Passenger::send_out() {
    step_out_reason_ = StepOutReason::overload;
    forget_presses();
    wake();
}

void Passenger::stand_back() {
    if (crossing()) return;
    forget_presses();
    standing_back_ = true;
    saw_opening_ = false;
    queue_at(std::nullopt);
}

void Passenger::wake() {
    if (in_car_ || saw_opening_)
        door_look_.set_no_later_than(next_look(arrived_, habits_.door_look));
    if (lamp_look_.due() < lamp_rhythm_) lamp_look_.cancel();
    lamp_look_.set_no_later_than(next_look(lamp_rhythm_, habits_.lamp_look));
}

Time Passenger::next_look(Time rhythm_start, Duration period) const {
    const Duration since = lift_.now() - rhythm_start;
    if (since < Duration{0}) return rhythm_start;
    return rhythm_start + (since / period + 1) * period;
}

void Passenger::look_at_lamp() {
    if (standing_back_ || saw_opening_ || crossing()) return;
    if (lift_.panel().shines(button())) return;
    if (in_car_ ? !lift_.door(trip_.to.hallway).closed() : lift_.open_at(landing_)) return;

    release_button();
    held_ = button();
    lift_.panel().press(*held_);
    if (++(in_car_ ? car_presses_ : hall_presses_) > 1) satisfaction_ *= slight;
    release_.set_after(traits_.press);
    lamp_rhythm_ = lift_.now() + habits_.after_press;
    lamp_look_.set(lamp_rhythm_);
}

void Passenger::release_button() {
    if (held_) lift_.panel().release(*held_);
    held_.reset();
}

void Passenger::look_at_door() {
    if (crossing()) return;
    if (in_car_) {
        look_from_car();
    } else if (saw_opening_) {
        look_from_hall();
    }
}

void Passenger::look_from_hall() {
    if (!lift_.open_at(landing_)) {
        see_door_shut();
        return;
    }
    const Panel& panel = lift_.panel();
    const bool welcome = same_floor() || ignores_lanterns() || panel.lanterns_dark() ||
                         panel.lantern(traits_.direction);
    if (!panel.lanterns_dark()) turned_away_ = !welcome;
    queue_at(welcome ? std::optional{landing_.hallway} : std::nullopt);
    try_crossing();
    if (crowd_.doorway(landing_.hallway).first_boarding() == this)
        door_look_.set_after(habits_.door_look);
}

void Passenger::see_door_shut() {
    if (turned_away_) ++misses_;
    saw_opening_ = false;
    queue_at(std::nullopt);
    lamp_rhythm_ = lift_.now() + habits_.back_off;
    wake();
}

void Passenger::look_from_car() {
    watch_lantern();
    if (leaving_at_destination_ && lift_.door(trip_.to.hallway).closed()) satisfaction_ *= serious;
    if (step_out_reason_ == StepOutReason::overload && !lift_.overloaded() && !line_)
        step_out_reason_ = StepOutReason::none;

    const std::optional<Hallway> way = way_out();
    leaving_at_destination_ =
        way == trip_.to.hallway && lift_.panel().indicator() == trip_.to.floor;
    queue_at(way);
    try_crossing();
    if (!lift_.doors_closed()) door_look_.set_after(habits_.door_look);
}

void Passenger::watch_lantern() {
    if (lift_.door(landing_.hallway).closed()) {
        watching_lantern_ = false;
        if (step_out_reason_ == StepOutReason::wrong_lantern)
            step_out_reason_ = StepOutReason::none;
    }
    if (!watching_lantern_ || lift_.panel().lantern(expected_)) return;
    watching_lantern_ = false;
    satisfaction_ *= moderate;
    if (step_out_reason_ == StepOutReason::none) step_out_reason_ = StepOutReason::wrong_lantern;
}

std::optional<Hallway> Passenger::way_out() const {
    const auto usable = [&](Hallway hallway) { return !lift_.door(hallway).closed(); };
    if (lift_.panel().indicator() == trip_.to.floor && usable(trip_.to.hallway)) {
        return trip_.to.hallway;
    }
    if (step_out_reason_ == StepOutReason::none) return std::nullopt;
    const Hallway came_by = landing_.hallway;
    const Hallway way = lift_.car().landing(came_by) ? came_by : opposite(came_by);
    return usable(way) ? std::optional{way} : std::nullopt;
}

void Passenger::queue_at(std::optional<Hallway> hallway) {
    if (hallway == line_) return;
    if (line_) crowd_.doorway(*line_).leave_line(*this);
    line_ = hallway;
    if (line_) crowd_.doorway(*line_).join_line(*this);
}

void Passenger::try_crossing() {
    if (!line_ || !crowd_.doorway(*line_).open_to(*this)) return;
    if (!lift_.car().level() || !lift_.car().landing(*line_)) return;

    if (!in_car_) {
        const bool trusts = !same_floor() && !ignores_lanterns();
        expected_ = trusts && lift_.panel().lantern(traits_.direction) ? traits_.direction
                                                                       : Direction::stop;
    }
    crowd_.doorway(*line_).step_in();
}

bool Passenger::crossing() const { return line_ && crowd_.doorway(*line_).holds(*this); }

std::optional<Duration> Passenger::work_time(const sim::Station& /*station*/) {
    return backing_out_ ? traits_.backing_out : traits_.crossing;
}

void Passenger::back_out() {
    satisfaction_ *= moderate;
    backing_out_ = true;
    forget_presses();
}

void Passenger::left_doorway() {
    const Hallway hallway = std::exchange(line_, std::nullopt).value_or(landing_.hallway);
    ticket_ = crowd_.next_ticket();
    if (std::exchange(backing_out_, false)) {
        wake();
    } else if (in_car_) {
        leave(hallway);
    } else {
        enter();
    }
}

void Passenger::enter() {
    if (ignores_lanterns() && !std::exchange(gave_up_, true)) satisfaction_ *= serious;
    in_car_ = true;
    saw_opening_ = false;
    step_out_reason_ = StepOutReason::none;
    watching_lantern_ = expected_ != Direction::stop;
    lamp_rhythm_ = lift_.now() + habits_.lamp_look;
    crowd_.entered(*this);
    queue_at(way_out());
    wake();
}

void Passenger::leave(Hallway hallway) {
    const Landing here{lift_.car().nearest_floor(), hallway};
    in_car_ = false;
    if (leaving_at_destination_ || here == trip_.to) {
        release_button();
        for (sim::Alarm* alarm : {&door_look_, &lamp_look_, &release_}) alarm->cancel();
        crowd_.finished(*this, here);
        return;
    }
    landing_ = here;
    if (!same_floor()) traits_.direction = here.floor.towards(trip_.to.floor);
    if (!lift_.building().layout.has(button())) traits_.direction = opposite(traits_.direction);
    standing_back_ = step_out_reason_ == StepOutReason::overload;
    watching_lantern_ = false;
    lamp_rhythm_ = lift_.now() + habits_.lamp_look;
    crowd_.stepped_out(*this);
    wake();
}

}  // namespace liftbench::plant
