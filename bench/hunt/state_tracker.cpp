#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <liftbench/bench/hunt/state_tracker.hpp>
#include <liftbench/can_db/core/messages.hpp>

namespace liftbench::bench::hunt {
namespace {

constexpr double nearly_shut_gap = 16;
constexpr double touching_way = 2;  // percent, which a leaf covers in about 80 ms
constexpr double approach_m = 0.3;

constexpr Moments when(bool holds, Moment moment) { return holds ? set_of(moment) : 0; }

}  // namespace

LiftStateTracker::LiftStateTracker(Rig& rig) : lift_{rig.lift()}, building_{lift_.building()} {
    rig.bus().watch(*this);
    rig.wires().watch(*this);
}

bool LiftStateTracker::watches(FrameId id) const { return id == msg::desired_floor().id; }

void LiftStateTracker::frame_ended(EndpointIndex /*sender*/, const Frame& frame, Fate /*fate*/) {
    if (type_of(frame.id) == Type::desired_floor) desired_ = decode<DesiredFloor>(frame);
}

void LiftStateTracker::wire_changed(const Frame& value) {
    if (type_of(value.id) != Type::car_light && type_of(value.id) != Type::hall_light) return;
    const Indices at = indices_of(value.id);
    std::uint64_t& floors = lamps_[2 * index_of(at.direction) + index_of(at.hallway)];
    const std::uint64_t bit = std::uint64_t{1} << at.floor.index();
    const bool lit = !is_rest(value) && value.data[0] != 0;
    floors = lit ? floors | bit : floors & ~bit;
    new_call_ = new_call_ || lit;
}

int LiftStateTracker::lamps_lit() const {
    int count = 0;
    for (const std::uint64_t floors : lamps_) count += std::popcount(floors);
    return count;
}

Floor LiftStateTracker::floor() const {
    return lift_.car().faster_than(building_.drive.slow) ? committing_
                                                         : lift_.car().nearest_floor();
}

Moments LiftStateTracker::look(Moments others) {
    Moments now = others | load_states() | when(std::exchange(new_call_, false), Moment::call);
    const bool front = !lift_.door(Hallway::front).closed();
    const bool back = !lift_.door(Hallway::back).closed();
    if (front) now |= door_states(Hallway::front);
    if (back) now |= door_states(Hallway::back);
    opened_here_ = opened_here_ || front || back;
    now |= when(front && back, Moment::both_doors) |
           (lift_.car().moving() ? motion_states() : rest_states());
    return now & ~std::exchange(states_, now);
}

Moments LiftStateTracker::motion_states() {
    const plant::Car& car = lift_.car();
    const Speed commanded = car.command().value_or(DriveCommand{}).effective_speed();
    const double speed = car.speed();
    if (commanded >= Speed::slow) opened_here_ = false;
    if (commanded == Speed::fast) {
        const bool full = speed >= building_.drive.fast - building_.safety.speed_tolerance;
        return set_of(full ? Moment::full_speed : Moment::accelerating) |
               when(passes_commit_point(), Moment::commit_point);
    }
    last_in_reach_ = 0;
    if (commanded == Speed::level) {
        return set_of(Moment::levelling) | when(opened_here_, Moment::off_level);
    }
    if (commanded == Speed::slow && (states_ & set_of(Moment::slowing, Moment::approach)) == 0 &&
        !car.faster_than(building_.drive.slow))
        return set_of(Moment::departure);
    return set_of(car.within(approach_m) && speed < 1 ? Moment::approach : Moment::slowing);
}

bool LiftStateTracker::passes_commit_point() {
    const plant::DriveSettings& drive = building_.drive;
    const double velocity = lift_.car().velocity();
    const double jerk_time = drive.jerk > 0 ? drive.acceleration / drive.jerk / 2 : 0;
    const double reach =
        lift_.car().position() +
        velocity * (std::abs(velocity) / drive.acceleration / 2 + jerk_time + commit_lead_s);
    const double floors = reach / building_.position(Floor{2});
    const int passed = 1 + static_cast<int>(velocity > 0 ? std::floor(floors) : std::ceil(floors));
    const int before = std::exchange(last_in_reach_, passed);
    if (!building_.layout.has(Floor{passed})) return false;
    committing_ = Floor{passed};
    return before != 0 && before != passed;
}

Moments LiftStateTracker::rest_states() const {
    const plant::Car& car = lift_.car();
    if (!car.within(building_.safety.door_zone)) return set_of(Moment::between_floors);
    const Floor here = car.nearest_floor();
    const Moments place =
        when(here == Floor{1} || here == building_.layout.top(), Moment::end_floor) |
        when(!car.level(), Moment::off_level);
    if (!lift_.doors_closed()) return place;
    return place | set_of(opened_here_ ? Moment::door_shut : Moment::arrival) |
           when(lamps_lit() == 0, Moment::idle);
}

Moments LiftStateTracker::door_states(Hallway hallway) const {
    const plant::Door& door = lift_.door(hallway);
    const plant::Leaf& leaf = door.leaf(Side::left);
    const Moments reversal =
        when(leaf.reversal() || door.leaf(Side::right).reversal(), Moment::reversal);
    const DoorCommand command = leaf.command().value_or(DoorCommand::stop);
    if (command == DoorCommand::close || command == DoorCommand::nudge) {
        const double way = leaf.position() - leaf.obstacle().value_or(-touching_way);
        return reversal | when(way > 0 && way < touching_way, Moment::before_reversal) |
               when(door.gap() < nearly_shut_gap, Moment::nearly_shut) |
               set_of(command == DoorCommand::close ? Moment::door_closing : Moment::nudging);
    }
    return reversal | set_of(leaf.opened() ? Moment::door_open : Moment::door_opening);
}

Moments LiftStateTracker::load_states() {
    const double before = std::exchange(load_, lift_.load());
    return when(load_ != before, Moment::boarding) | when(lift_.overloaded(), Moment::overload) |
           when(load_ + building_.people.weight > building_.car.capacity, Moment::full_car);
}

std::uint64_t LiftStateTracker::situation() const {
    const Floor here = lift_.car().nearest_floor();
    std::uint64_t called = 0;
    for (const std::uint64_t floors : lamps_) called |= floors;
    const std::uint64_t from_here = called >> here.index();

    std::uint64_t key = states_ & ~set_of(Moment::call, Moment::boarding, Moment::end_floor);
    const auto add = [&](auto value, unsigned bits) {
        key = key << bits | (static_cast<std::uint64_t>(value) & ((1U << bits) - 1));
    };
    add(here.towards(desired_.floor), 2);
    add(desired_.hallway, 2);
    add(desired_.direction, 2);
    add(direction_of(lift_.car().velocity()), 2);
    add(lift_.panel().lanterns_dark(), 1);
    add(from_here, 1);
    add(from_here > 1, 1);
    add(from_here << here.index() != called, 1);
    return key;
}

}  // namespace liftbench::bench::hunt
