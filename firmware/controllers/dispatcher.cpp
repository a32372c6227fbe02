#include <algorithm>
#include <utility>

#include <liftbench/firmware/controllers/dispatcher.hpp>
#include <liftbench/firmware/controllers/motion.hpp>

namespace liftbench::firmware {
namespace {

/// People press their floor only once the door has shut. The car waits this long before turning.
constexpr Duration wait_for_car_calls = 1s;

/// Calls that a reset has wiped out are pressed again within this time, if anyone still waits.
constexpr Duration wait_for_lost_calls = 2s;

/// While others wait, one call opens its door no more often than this at a stop.
constexpr std::uint8_t openings_for_hall_call = 1;
constexpr std::uint8_t openings_for_car_call = 3;

/// A stop for fewer than two people costs those aboard more than it saves.
constexpr std::int32_t least_room_tenth_lb = 3000;

/// How long a new stop may take to reach the drive, with one frame lost on the way.
Duration time_to_reach_drive(const Config& config) {
    return 2 * period_of(msg::desired_floor().id, config.periods) + 100ms;
}

}  // namespace

Dispatcher::Dispatcher(Runtime& runtime)
    : runtime_{runtime},
      layout_{runtime.config().layout},
      ratings_{runtime.config().ratings},
      reaction_time_{time_to_reach_drive(runtime.config())},
      calls_{runtime},
      hoistway_{runtime},
      doors_{runtime},
      scale_{runtime},
      speed_{runtime.network().register_time_triggered(msg::drive_speed())},
      desired_{runtime.network().publish(msg::desired_floor())} {
    for (const Hallway hallway : front_and_back) {
        // The doors' own dwell follows the weight, which no fixed time improves on.
        if (layout_.has(hallway)) runtime.network().publish(msg::desired_dwell(hallway)).set(0);
    }
}

void Dispatcher::step() {
    if (!hoistway_.position().heard()) return;
    if (recalled_at_ == never) recalled_at_ = runtime_.now() + 2 * period;
    calls_.update();
    if (hoistway_.position().fresh() && speed_.fresh()) {
        state_ = next_state();
    } else if (state_ == State::starting) {
        floor_ = layout_.nearest(hoistway_.position().value());
    } else {
        name_doors();
    }
    desired_.set({floor_, hallways_of(named_[0], named_[1]), announced_});
}

Dispatcher::State Dispatcher::next_state() {
    switch (state_) {
    case State::starting: return resume();
    case State::travelling: return travel();
    case State::committed:
        if (announced_ == Direction::stop) announced_ = direction_after(heading_);
        name_doors();
        if (arrived()) return State::standing;
        break;
    case State::standing: return stand();
    }
    return state_;
}

Dispatcher::State Dispatcher::resume() {
    const DriveSpeed speed = speed_.value();
    // A quick drive passes Slow at once on its way to the floor that was just named.
    const std::int32_t to_go = layout_.position_mm(floor_) - hoistway_.position().value();
    const bool answers = std::exchange(resuming_, true) && sign(speed.direction) * to_go > 0;
    if (speed.speed_mm_s > ratings_.slow_mm_s && speed.direction != Direction::stop && !answers) {
        heading_ = speed.direction;
        floor_ = first_floor_in_reach();
        return State::travelling;
    }
    // The car may have been sent away just before the reset. No door is named until the drive has
    // had two frames that call it back.
    floor_ = layout_.nearest(hoistway_.position().value());
    return runtime_.now() >= recalled_at_ ? State::committed : State::starting;
}

Dispatcher::State Dispatcher::travel() {
    if (!can_stop_at(floor_) || arrived()) {
        if (full() && origin_) calls_.owe_down_calls(*origin_, floor_);
        return State::committed;
    }
    if (const std::optional<Floor> stop = next_stop()) {
        called_until_ = runtime_.now();
        plan_stop(*stop);
    } else if (runtime_.now() - called_until_ >= wait_for_lost_calls) {
        plan_stop(first_floor_in_reach());
    }
    return State::travelling;
}

Dispatcher::State Dispatcher::stand() {
    const Time now = runtime_.now();
    const bool busy = !doors_.all_closed() || named_[0] || named_[1] || scale_.overloaded();
    if (busy) busy_until_ = now;
    if (scale_.overloaded()) crowded_ = floor_;

    const bool may_turn = now - busy_until_ >= wait_for_car_calls;
    // A lantern that has shown UP is a promise to all calls above.
    if (may_turn && announced_ == Direction::up && !calls_.any_beyond(floor_, announced_)) {
        calls_.forget_owed();
    }
    if (announced_ == Direction::stop || may_turn) announced_ = direction_after(announced_);
    name_doors();
    if (busy || named_[0] || named_[1] || !calls_.any_beyond(floor_, announced_)) {
        return State::standing;
    }
    // An overload that shows only now reopens the door, and the car must stay for it.
    if (!scale_.within_capacity_since(busy_until_)) return State::standing;

    heading_ = announced_;
    origin_ = floor_;
    const std::optional<Floor> stop = next_stop();
    if (!stop) return State::standing;
    if (crowded_ == floor_) first_door_ = opposite(first_door_);
    if (crowded_ == floor_ && !full()) crowded_.reset();
    called_until_ = now;
    plan_stop(*stop);
    return State::travelling;
}

void Dispatcher::plan_stop(Floor floor) {
    floor_ = floor;
    named_ = {};
    openings_ = {};
    announced_ = direction_after(heading_);
    name_doors();
}

std::optional<Floor> Dispatcher::next_stop() const {
    const Floor end = heading_ == Direction::up ? layout_.top() : Floor{1};
    std::optional<Floor> stop;
    for (Floor floor = end; layout_.has(floor) && floor != origin_;
         floor = floor.next(opposite(heading_))) {
        if (!calls_.any_at(floor)) continue;
        if (!can_stop_at(floor)) break;
        const bool on_the_way =
            calls_.has(floor, Direction::stop) || (calls_.has(floor, heading_) && !full());
        if (on_the_way || !stop) stop = floor;
    }
    return stop;
}

Floor Dispatcher::first_floor_in_reach() const {
    Floor floor = layout_.nearest(hoistway_.position().value());
    while ((floor == origin_ || !can_stop_at(floor)) && layout_.has(floor.next(heading_))) {
        floor = floor.next(heading_);
    }
    return floor;
}

bool Dispatcher::can_stop_at(Floor floor) const {
    const Mailbox<std::int32_t>& position = hoistway_.position();
    const std::int32_t remaining = sign(heading_) * (layout_.position_mm(floor) - position.value());
    const std::int32_t speed = speed_.value().speed_mm_s;
    if (speed == 0) return remaining > ratings_.mark_spacing_mm;
    return remaining - ratings_.mark_spacing_mm >
           slowing_distance_mm(ratings_, speed, reaction_time_ + position.age());
}

bool Dispatcher::arrived() const {
    if (speed_.value().speed_mm_s != 0) return false;
    return hoistway_.has_landing(floor_) ? hoistway_.at(floor_)
                                         : layout_.nearest(hoistway_.position().value()) == floor_;
}

void Dispatcher::name_doors() {
    for (const Hallway hallway : front_and_back) {
        const Landing landing{floor_, hallway};
        const Button car_call{landing, Direction::stop};
        bool& named = named_[index_of(hallway)];
        if (hoistway_.at(landing) && doors_[hallway].not_closed()) {
            auto& openings = openings_[index_of(hallway)];
            if (named && openings[index_of(Direction::stop)] < UINT8_MAX) {
                ++openings[index_of(Direction::stop)];
            }
            if (announced_ != Direction::stop) openings[index_of(announced_)] = 1;
            named = false;
        } else if (wants_door(car_call) ||
                   (wants_door({landing, announced_}) && has_turn(hallway))) {
            named = true;
        }
    }
}

bool Dispatcher::wants_door(Button button) const {
    if (!calls_.has(button)) return false;
    if (!calls_.any_except_at(floor_)) return true;
    if (!button.in_car() && state_ == State::standing && crowded_ == floor_ && full()) return false;
    const std::uint8_t openings =
        openings_[index_of(button.landing.hallway)][index_of(button.direction)];
    return openings < (button.in_car() ? openings_for_car_call : openings_for_hall_call);
}

// An overload turns away all who wait at an open door, and each of them has to call again.
bool Dispatcher::has_turn(Hallway hallway) const {
    if (crowded_ != floor_) return true;
    const Hallway other = opposite(hallway);
    if (named_[index_of(other)] || doors_[other].not_closed()) return false;
    return hallway == first_door_ || !wants_door({{floor_, other}, announced_});
}

Direction Dispatcher::direction_after(Direction arriving) const {
    const auto boarding = [&](Direction direction) {
        return wants_door({{floor_, Hallway::front}, direction}) ||
               wants_door({{floor_, Hallway::back}, direction});
    };
    if (arriving == Direction::stop) {
        for (const Direction direction : up_and_down) {
            if (boarding(direction)) return direction;
        }
        return calls_.towards_nearest(floor_);
    }
    for (const Direction direction : {arriving, opposite(arriving)}) {
        if (boarding(direction) || calls_.any_beyond(floor_, direction)) return direction;
    }
    return Direction::stop;
}

bool Dispatcher::full() const {
    return scale_.room_tenth_lb() <
           std::min<std::int32_t>(least_room_tenth_lb, ratings_.capacity_tenth_lb / 2);
}

}  // namespace liftbench::firmware
