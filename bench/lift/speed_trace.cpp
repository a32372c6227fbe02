#include <algorithm>
#include <cmath>

#include <liftbench/bench/lift/lift_records.hpp>
#include <liftbench/bench/lift/speed_trace.hpp>
#include <liftbench/can_db/support/error.hpp>
#include <liftbench/can_db/support/quantity.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench::replay {
namespace {

int velocity_mm_s(const Frame& value) {
    const auto speed = decode<DriveSpeed>(value);
    return speed.direction == Direction::down ? -speed.speed_mm_s : speed.speed_mm_s;
}

double metres_a_second(const Frame& value) { return 0.001 * velocity_mm_s(value); }

double mean_velocity(const SpeedTrace::Motion& a, const SpeedTrace::Motion& b) {
    return (b.position_m - a.position_m) / to_seconds(b.time - a.time);
}

/// The slope of Hermite's cubic.
double velocity_between(const SpeedTrace::Motion& a, const SpeedTrace::Motion& b, Time time) {
    const double x = to_seconds(time - a.time) / to_seconds(b.time - a.time);
    return 6 * x * (1 - x) * mean_velocity(a, b) + (1 - x) * (1 - 3 * x) * a.velocity_m_s +
           x * (3 * x - 2) * b.velocity_m_s;
}

}  // namespace

SpeedTrace::SpeedTrace(const Ratings& ratings, const std::string& file)
    : ratings_{ratings}, readings_{{Time{0}, initial_frame(msg::drive_speed().wire().id)}} {
    if (ratings.acceleration_mm_s2 <= 0 || ratings.jerk_mm_s3 < 0)
        throw InputError{{printable(file)}, "the header of this recording is damaged"};
}

void SpeedTrace::plant_changed(Time time, const PlantEvent& event, bool sensed) {
    if (const auto state = LiftRecords::state_in(event))
        add({time, state->position_m, state->velocity_m_s, sensed});
}

Duration SpeedTrace::repeated_after(const Frame& value) const {
    return decode<DriveSpeed>(value).speed_mm_s > 0 ? speed_refresh_period : never;
}

std::optional<Track::Sampled> SpeedTrace::margins(const MessageInfo& output) const {
    if (output.id != msg::drive_speed().id) return std::nullopt;
    // A recording does not have the instants at which the jerk changes.
    constexpr int jerk_error_mm_s = 3;
    const Duration gap = std::clamp<Duration>(output.period, speed_refresh_period, 100ms);
    return Track::Sampled{
        velocity_mm_s, static_cast<int>(1 + std::int64_t{ratings_.acceleration_mm_s2} * gap / 1s),
        ratings_.jerk_mm_s3 != 0 ? jerk_error_mm_s : 0};
}

void SpeedTrace::sampled(Time time, const Frame& value) {
    const bool stops = time == commanded_ && metres_a_second(value) == 0;
    readings_.push_back({time, value, time == disturbed_ || stops});
}

void SpeedTrace::add(Motion motion) {
    motion.jumps =
        motion.time == disturbed_ || (motion.time == commanded_ && motion.velocity_m_s == 0);
    motions_.push_back(motion);
}

void SpeedTrace::written(Time time, FrameId wire) {
    if (type_of(wire) != Type::drive) return;
    commanded_ = time;
    if (motions_.empty() || motions_.back().velocity_m_s != 0) return;
    Motion standing = motions_.back();
    standing.time = time;
    add(standing);
}

void SpeedTrace::advance() {
    if (readings_.size() > 1) readings_.pop_front();
}

void SpeedTrace::forget_before(Time time) {
    while (motions_.size() > 1 && motions_[1].time < time - speed_refresh_period)
        motions_.pop_front();
}

// Where the cubic does not hold, as with a stuck sensor, the readings keep it within bounds.
std::optional<Frame> SpeedTrace::at(Time time) const {
    const Reading& last = readings_.front();
    const auto next = std::ranges::lower_bound(motions_, time, {}, &Motion::time);
    if (time == last.time || next == motions_.begin() || next == motions_.end()) return last.value;

    const Motion& before = *std::prev(next);
    Motion after = *next;
    if (after.jumps && after.velocity_m_s != before.velocity_m_s)
        after.velocity_m_s = 2 * mean_velocity(before, after) - before.velocity_m_s;

    double least = metres_a_second(last.value);
    double most = least;
    const auto allow = [&](Time when, double velocity) {
        if (std::chrono::abs(when - time) >= speed_refresh_period) return;
        least = std::min(least, velocity);
        most = std::max(most, velocity);
    };
    if (readings_.size() > 1 && !readings_[1].jumps)
        allow(readings_[1].time, metres_a_second(readings_[1].value));
    if (before.sensed && after.sensed) {
        allow(before.time, before.velocity_m_s);
        allow(after.time, after.velocity_m_s);
    }
    const double velocity = std::clamp(velocity_between(before, after, time), least, most);
    if (!std::isfinite(velocity)) return last.value;
    const auto mm_s = static_cast<std::uint16_t>(
        std::lround(std::min(1000 * std::abs(velocity), double{UINT16_MAX})));
    const Direction way = velocity > 0 ? Direction::up : Direction::down;
    return encode(last.value.id, DriveSpeed{mm_s, mm_s == 0 ? Direction::stop : way});
}

}  // namespace liftbench::bench::replay
