#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include <liftbench/plant/lift/car.hpp>
#include <liftbench/plant/lift/drive_profile.hpp>
#include <liftbench/plant/lift/motor_heat.hpp>

namespace liftbench::plant {
namespace {

/// Where the car meets the buffer.
double buffer_position(const Building& building, Direction direction) {
    const double reach = building.hoistway.limit_distance + building.hoistway.buffer_distance;
    return direction == Direction::up ? building.position(building.layout.top()) + reach : -reach;
}

std::vector<double> position_edges(const Building& building) {
    const HoistwaySettings& hoistway = building.hoistway;
    std::vector<double> edges{-hoistway.limit_distance,
                              building.position(building.layout.top()) + hoistway.limit_distance,
                              buffer_position(building, Direction::down),
                              buffer_position(building, Direction::up)};
    for (int floor = 1; floor <= building.layout.floors; ++floor) {
        for (const double offset :
             {hoistway.level_tolerance, hoistway.level_range, hoistway.floor_zone,
              building.service.level_limit, building.safety.door_zone}) {
            edges.push_back(building.position(Floor{floor}) - offset);
            edges.push_back(building.position(Floor{floor}) + offset);
        }
    }
    std::ranges::sort(edges);
    return edges;
}

std::vector<double> velocity_edges(const Building& building) {
    const double tolerance = building.safety.speed_tolerance;
    std::vector<double> edges;
    for (const double speed : {building.drive.level + tolerance, building.drive.slow + tolerance,
                               building.drive.fast * building.safety.overspeed_share - tolerance}) {
        edges.push_back(-speed);
        edges.push_back(speed);
    }
    std::ranges::sort(edges);
    return edges;
}

/// When a monotonic segment next crosses one of the sorted `edges`.
Time next_crossing(const sim::Segment& segment, Direction way, const std::vector<double>& edges,
                   Time now) {
    const double value = segment.value(now);
    if (way == Direction::up) {
        const auto edge = std::ranges::lower_bound(edges, value);
        if (edge != edges.end()) return segment.crossing(*edge, sim::Crossing::rising, now);
    } else if (way == Direction::down) {
        const auto edge = std::ranges::upper_bound(edges, value);
        if (edge != edges.begin()) return segment.crossing(edge[-1], sim::Crossing::falling, now);
    }
    return never;
}

}  // namespace

struct Car::Motor {
    explicit Motor(Car& car)
        : root{car.simulator_, "motor"}, heat{root, car.building_, [&car](bool held) {
                                                  const double before = car.target();
                                                  car.overheated_ = held;
                                                  if (car.target() != before) car.replan();
                                              }} {}

    sim::Coupled root;
    MotorHeat heat;
};

Car::Car(sim::Simulator& simulator, const Building& building, LiftFeed& feed)
    : simulator_{simulator},
      building_{building},
      feed_{feed},
      position_edges_{position_edges(building)},
      velocity_edges_{velocity_edges(building)},
      alarm_{simulator, sim::Phase::plant, [this] { advance(); }} {
    if (building.motor.heat) motor_ = std::make_unique<Motor>(*this);
}

Car::~Car() = default;

double Car::speed() const { return std::abs(velocity()); }

Floor Car::nearest_floor() const {
    return building_.layout.nearest(static_cast<std::int32_t>(position() * 1000));
}

// Compares with the very sums that the edges are made of, so that both round alike.
bool Car::within(double distance, Floor floor) const {
    const double sill = building_.position(floor);
    const double here = position();
    return here >= sill - distance && here <= sill + distance;
}

bool Car::level() const {
    const HoistwaySettings& hoistway = building_.hoistway;
    return hoistway.levelling ? within(hoistway.level_tolerance) : at_floor(nearest_floor());
}

std::optional<Landing> Car::landing(Hallway hallway) const {
    const Landing landing{nearest_floor(), hallway};
    if (!building_.layout.has(landing) || !within(building_.safety.door_zone)) return std::nullopt;
    return landing;
}

bool Car::at_floor(Floor floor) const {
    if (!within(building_.hoistway.floor_zone, floor)) return false;
    return !building_.hoistway.levelling || !faster_than(building_.drive.slow);
}

bool Car::level_sensor(Direction direction) const {
    const HoistwaySettings& hoistway = building_.hoistway;
    const double short_by = -sign(direction) * offset();
    return !hoistway.levelling || short_by <= hoistway.level_tolerance ||
           short_by > hoistway.level_range;
}

bool Car::at_limit(Direction direction) const {
    const double distance = building_.hoistway.limit_distance;
    return direction == Direction::up
               ? position() >= building_.position(building_.layout.top()) + distance
               : position() <= -distance;
}

std::int64_t Car::last_mark() const {
    const double marks = position() / building_.hoistway.mark_spacing;
    return std::clamp(mark_, static_cast<std::int64_t>(std::floor(marks)),
                      static_cast<std::int64_t>(std::ceil(marks)));
}

std::int32_t Car::last_mark_mm() const {
    const double metres = static_cast<double>(last_mark()) * building_.hoistway.mark_spacing;
    return static_cast<std::int32_t>(std::lround(metres * 1000));
}

DriveSpeed Car::speed_in_motion() const {
    const auto speed_mm_s = static_cast<std::uint16_t>(std::min(speed() * 1000 + 0.5, 65535.0));
    return {speed_mm_s, speed_mm_s == 0 ? Direction::stop : way_};
}

void Car::set_command(std::optional<DriveCommand> command) {
    if (command == command_) return;
    const double before = target();
    command_ = command;
    feed_.publish(change::Drive{command});
    if (target() != before) replan();
}

void Car::stick(std::optional<DriveCommand> command) {
    const double before = target();
    stuck_ = command;
    if (target() != before) replan();
}

void Car::engage_brake() {
    if (braked_) return;
    braked_ = true;
    feed_.publish(change::BrakeEngaged{});
    if (!brake_failed_) replan();
}

void Car::fail_brake(bool failed) {
    if (std::exchange(brake_failed_, failed) != failed) replan();
}

void Car::fail_fan(bool failed) {
    if (motor_) motor_->heat.fail_fan(failed);
}

double Car::motor_rise() const { return motor_ ? motor_->heat.rise() : 0; }

std::optional<MotorRecord> Car::motor_record() const {
    return motor_ ? std::optional{motor_->heat.record()} : std::nullopt;
}

void Car::force_velocity(std::optional<double> velocity) {
    if (std::exchange(forced_, velocity) != velocity) replan();
}

void Car::displace(double metres) {
    mark_ = last_mark();
    segment_.polynomial.c[0] += metres;
    rest_position_ += metres;
    mark_ = last_mark();
    changed();
}

double Car::target() const {
    const DriveSettings& drive = building_.drive;
    const double asked = target_velocity(drive, stuck_.value_or(command_.value_or(DriveCommand{})));
    return overheated_ ? std::clamp(asked, -drive.slow, drive.slow) : asked;
}

void Car::replan() {
    if (contact_ == Contact::stroke) return;
    const DriveSettings& drive = building_.drive;
    const double goal = target();
    double v = velocity();
    const double a = segment_.derivative().derivative().value(simulator_.now());

    std::vector<sim::Ramp> ramps;
    if (braked_ && !brake_failed_) {
        ramps = sim::plan_speed_change(v, 0, 0, {drive.emergency_braking});
    } else if (forced_) {
        v = *forced_;
    } else {
        ramps = plan_drive(drive, v, a, goal);
        if (ramps.empty()) v = goal;
        if (brake_failed_ && goal == 0) {
            ramps.push_back({std::numeric_limits<double>::infinity(), -drive.sinking});
        }
    }
    ramps_.assign(ramps.begin(), ramps.end());
    begin_ramp(position(), v);
    changed();
}

void Car::begin_ramp(double position, double velocity) {
    mark_ = last_mark();
    for (; !ramps_.empty() && ramps_.front().seconds == 0; ramps_.pop_front()) {
        velocity = ramps_.front().end_velocity;
    }
    way_ = direction_of(velocity != 0 || ramps_.empty() ? velocity : ramps_.front().acceleration);
    if (contact_ != Contact::stroke && moving() &&
        sign(way_) * (position - buffer_position(building_, way_)) >= 0) {
        meet_buffer(velocity);
    }
    const sim::Ramp ramp = ramps_.empty() ? sim::Ramp{} : ramps_.front();
    const Time now = simulator_.now();
    segment_ = sim::Segment::motion(now, position, velocity, ramp.acceleration, ramp.jerk);
    ramp_end_ = ramps_.empty() ? never : sim::after(now, ramp.seconds);
    if (motor_) {
        motor_->heat.follow(contact_ == Contact::stroke ? sim::Segment{} : segment_.derivative());
    }
}

void Car::meet_buffer(double& velocity) {
    if (contact_ == Contact::pressed || velocity == 0) {
        ramps_.clear();
        velocity = 0;
        way_ = Direction::stop;
        return;
    }
    const auto [strike, ramps] = strike_buffer(building_.buffer, simulator_.now(), velocity);
    if (!strike_ || strike.peak_deceleration > strike_->peak_deceleration) strike_ = strike;
    ramps_.assign(ramps.begin(), ramps.end());
    contact_ = Contact::stroke;
}

void Car::advance() {
    if (contact_ == Contact::pressed && position() > buffer_position(building_, Direction::down) &&
        position() < buffer_position(building_, Direction::up)) {
        contact_ = Contact::clear;
    }
    if (simulator_.now() >= ramp_end_) {
        const double velocity = ramps_.front().end_velocity;
        ramps_.pop_front();
        begin_ramp(position(), velocity);
        if (contact_ == Contact::stroke && ramps_.empty()) {
            contact_ = Contact::pressed;
            replan();
            return;
        }
    } else if (contact_ != Contact::stroke &&
               sign(way_) * (position() - buffer_position(building_, way_)) > 0) {
        begin_ramp(position(), velocity());
    }
    changed();
}

void Car::changed() {
    alarm_.set(std::min(ramp_end_, next_edge()));
    track_trip();
    feed_.publish(segment_);
}

void Car::track_trip() {
    if (!moving() || velocity() == 0) {
        rest_position_ = position();
        if (std::exchange(on_trip_, false)) feed_.publish(change::TripEnded{});
    } else if (!on_trip_ && (faster_than(building_.drive.level) ||
                             std::abs(position() - rest_position_) > building_.safety.door_zone)) {
        on_trip_ = true;
        feed_.publish(change::TripStarted{way_});
    }
}

Time Car::next_edge() const {
    const Time now = simulator_.now();
    const sim::Ramp ramp = ramps_.empty() ? sim::Ramp{} : ramps_.front();
    const Direction speeding = direction_of(ramp.acceleration != 0 ? ramp.acceleration : ramp.jerk);
    return std::min(next_crossing(segment_, way_, position_edges_, now),
                    next_crossing(segment_.derivative(), speeding, velocity_edges_, now));
}

}  // namespace liftbench::plant
