#include <algorithm>
#include <cmath>

#include <liftbench/bench/lift/lift_signals.hpp>
#include <liftbench/bench/spec/signal.hpp>
#include <liftbench/can_db/lift/message_set.hpp>

namespace liftbench::bench {

std::vector<dbc::Signal> lift_signals(int floors) {
    using enum Field::Kind;
    const std::initializer_list<Field> fields{
        {.name = "position_m", .unit = "m"},     {.name = "speed_m_s", .unit = "m/s"},
        {.name = "velocity_m_s", .unit = "m/s"}, {.name = "floor", .kind = floor},
        {.name = "level", .kind = flag},         {.name = "load_lb", .unit = "lb"},
        {.name = "overloaded", .kind = flag},    {.name = "brake", .kind = flag},
        {.name = "gap_front", .unit = "%"},      {.name = "gap_back", .unit = "%"},
        {.name = "doors_closed", .kind = flag},  {.name = "delivered"}};
    std::vector<dbc::Signal> signals;
    for (const Field& field : fields) signals.push_back(signal_of(field, floors));
    return signals;
}

void LiftSignals::watch(std::function<void()> on_change) {
    watchers_.push_back(std::move(on_change));
    if (watchers_.size() > 1) return;
    lift_.listen(*this);
}

void LiftSignals::leaf_changed(Hallway /*hallway*/, Side /*side*/) {
    doors_may_start_ = lift_.now() + lift_.building().doors.start_delay;
    tell_watchers();
}

double LiftSignals::read(LiftSignal signal) const {
    const plant::Car& car = lift_.car();
    const auto flag = [](bool value) { return value ? 1.0 : 0.0; };
    switch (signal) {
    case LiftSignal::position: return car.position();
    case LiftSignal::speed: return car.speed();
    case LiftSignal::velocity: return car.velocity();
    case LiftSignal::floor:
        return std::clamp<double>(
            1 + std::round(car.position() / lift_.building().position(Floor{2})), 1,
            lift_.building().layout.floors);
    case LiftSignal::level: return flag(car.level());
    case LiftSignal::load: return lift_.load();
    case LiftSignal::overloaded: return flag(lift_.overloaded());
    case LiftSignal::brake: return flag(car.braked());
    case LiftSignal::gap_front: return lift_.door(Hallway::front).gap();
    case LiftSignal::gap_back: return lift_.door(Hallway::back).gap();
    case LiftSignal::doors_closed: return flag(lift_.doors_closed());
    case LiftSignal::delivered: return static_cast<double>(delivered_());
    }
    return 0;
}

Time LiftSignals::next_passing(LiftSignal signal, double level) const {
    if (!lift_.car().moving()) return never;
    const sim::Segment& motion = lift_.car().motion();
    if (signal == LiftSignal::position) return bench::next_passing(motion, level, lift_.now());
    return std::min(bench::next_passing(motion.derivative(), level, lift_.now()),
                    bench::next_passing(motion.derivative(), -level, lift_.now()));
}

Time LiftSignals::next_reading(LiftSignal signal, bool just_changed) const {
    const Time now = lift_.now();
    if (signal == LiftSignal::floor) {
        const double height = lift_.building().position(Floor{2});
        const auto midway = [&](double floors_below) {
            return bench::next_passing(lift_.car().motion(), (read(signal) - floors_below) * height,
                                       now);
        };
        return std::min(midway(1.5), midway(0.5));
    }
    // A moving door's gap has no roots to wait for, so it is sampled.
    const bool is_gap = signal == LiftSignal::gap_front || signal == LiftSignal::gap_back;
    return is_gap && (just_changed || now <= doors_may_start_) ? now + 1ms : never;
}

}  // namespace liftbench::bench
