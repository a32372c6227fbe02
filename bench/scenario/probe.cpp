#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <fmt/format.h>

#include <liftbench/bench/monitors/bus_contract.hpp>
#include <liftbench/bench/scenario/probe.hpp>
#include <liftbench/can_db/host/quantity.hpp>
#include <liftbench/can_db/host/signal_text.hpp>

namespace liftbench::bench {
namespace {

/// For what has no roots to wait for: a moving door's gap, and one moving signal against another.
constexpr Duration sampling_period = 1ms;

std::vector<Signal> signals_of(const std::vector<const Condition*>& conditions) {
    std::vector<Signal> all;
    std::set<std::pair<std::uint32_t, const Field*>> seen;
    for (const Condition* condition : conditions) {
        for (const Signal& signal : condition->signals()) {
            if (seen.emplace(signal.id.raw(), signal.field).second) all.push_back(signal);
        }
    }
    return all;
}

bool flows(const Signal& signal) {
    return signal.source == Signal::Source::age ||
           (signal.source == Signal::Source::plant && signal.quantity() <= PlantQuantity::velocity);
}

/// The next time at which it is just below `level`, at it, or just above.
Time passes(const sim::Segment& segment, double level, Time now) {
    Time first = never;
    for (const double offset : {-Condition::resolution, 0.0, Condition::resolution}) {
        for (const sim::Crossing way : {sim::Crossing::falling, sim::Crossing::rising})
            first = std::min(first, segment.crossing(level + offset, way, now));
    }
    return first;
}

}  // namespace

Probe::Probe(Rig& rig, const std::vector<const Condition*>& conditions,
             const std::function<void()>& on_change)
    : lift_{rig.lift()},
      messages_{rig.messages()},
      signals_{signals_of(conditions)},
      on_change_{on_change},
      history_{rig, signals_, on_change} {
    lift_.listen(*this);
}

void Probe::watch_all() {
    history_.watch_all();
    for (const Field& field : plant_fields) signals_.push_back({.field = &field});
}

void Probe::add(const Condition& condition) {
    for (const Signal& signal : condition.signals()) {
        if (std::ranges::count(signals_, signal) > 0) continue;
        signals_.push_back(signal);
        history_.watch(signal);
    }
}

void Probe::start(const plant::Crowd& crowd, const BusContract& contract) {
    contract_ = &contract;
    history_.follow_restarts();
    crowd_ = &crowd;
    origin_ = lift_.now();
    for (const Signal& signal : signals_) {
        if (signal.source == Signal::Source::plant) tracks_[signal.quantity()] = {read(signal)};
    }
}

void Probe::leaf_changed(Hallway /*hallway*/, Side /*side*/) {
    doors_may_start_ = lift_.now() + lift_.building().doors.start_delay;
    plant_changed();
}

void Probe::plant_changed() {
    if (!tracks_.empty()) on_change_();
}

double Probe::read(const Signal& signal) const {
    if (signal.source == Signal::Source::plant) return read(signal.quantity());
    const BusHistory::Value& value = history_.value(signal.id);
    if (signal.source == Signal::Source::message)
        return physical(*signal.field, signal.field->read(value.frame.data));
    return value.delivered == never ? std::numeric_limits<double>::infinity()
                                    : to_seconds(lift_.now() - value.delivered);
}

/// `never` for what cannot be overdue.
Time Probe::overdue_at(const Signal& signal) const {
    if (signal.source != Signal::Source::message) return never;
    const MessageInfo& message = *messages_.find(signal.id);
    const Time delivered = history_.value(signal.id).delivered;
    if (!message.periodic() || delivered == never) return never;
    return delivered + contract_->longest_absence(message);
}

Probe::Lack Probe::lack(const Signal& signal) const {
    if (signal.source != Signal::Source::message || is_wire(signal.id)) return Lack::none;
    // Silence means "no change" only for a message that its node is bound to send.
    const MessageInfo& message = *messages_.find(signal.id);
    if (message.period == on_events && message.type->sender != Sender::optional_echo)
        return Lack::none;
    const BusHistory::Value& value = history_.value(signal.id);
    if (value.delivered == never) return Lack::first_frame;
    if (value.from_before_restart) return Lack::frame_after_restart;
    return lift_.now() >= overdue_at(signal) ? Lack::overdue : Lack::none;
}

Truth Probe::judge(const Condition& condition) {
    return condition.judge([this](const Signal& signal) -> std::optional<double> {
        if (lack(signal) == Lack::none) return read(signal);
        history_.await(signal.id);
        return std::nullopt;
    });
}

double Probe::read(PlantQuantity quantity) const {
    const plant::Car& car = lift_.car();
    const auto flag = [](bool value) { return value ? 1.0 : 0.0; };
    switch (quantity) {
    case PlantQuantity::position: return car.position();
    case PlantQuantity::speed: return car.speed();
    case PlantQuantity::velocity: return car.velocity();
    case PlantQuantity::floor:
        return std::clamp<double>(
            1 + std::round(car.position() / lift_.building().position(Floor{2})), 1,
            lift_.building().layout.floors);
    case PlantQuantity::level: return flag(car.level());
    case PlantQuantity::load: return lift_.load();
    case PlantQuantity::overloaded: return flag(lift_.overloaded());
    case PlantQuantity::brake: return flag(car.braked());
    case PlantQuantity::gap_front: return lift_.door(Hallway::front).gap();
    case PlantQuantity::gap_back: return lift_.door(Hallway::back).gap();
    case PlantQuantity::doors_closed: return flag(lift_.doors_closed());
    case PlantQuantity::delivered: return static_cast<double>(crowd_->score().delivered);
    }
    return 0;
}

Time Probe::follow_plant() {
    const Time now = lift_.now();
    Time next = never;
    for (auto& [quantity, track] : tracks_) {
        const double value = read(quantity);
        if (std::exchange(track.value, value) != value) track.changed = now;

        if (quantity == PlantQuantity::floor) {
            const double height = lift_.building().position(Floor{2});
            for (const double midway : {value - 1.5, value - 0.5})
                next = std::min(next, passes(lift_.car().motion(), midway * height, now));
        } else if (quantity == PlantQuantity::gap_front || quantity == PlantQuantity::gap_back) {
            if (track.changed == now || now <= doors_may_start_)
                next = std::min(next, now + sampling_period);
        }
    }
    return next;
}

Time Probe::next_turn(const Condition& condition) const {
    Time first = never;
    const auto note_overdue = [&](const Signal& signal) {
        if (const Time time = overdue_at(signal); time > lift_.now()) first = std::min(first, time);
    };
    for (const auto& [signal, relation, other, number] : condition.comparisons()) {
        note_overdue(signal);
        if (other) note_overdue(*other);
        if (other && flows(*other)) {
            first = std::min(first, flows(signal) ? lift_.now() + sampling_period
                                                  : reaches(*other, read(signal) / number));
        } else if (flows(signal)) {
            first = std::min(first, reaches(signal, other ? read(*other) * number : number));
        }
    }
    return first;
}

Time Probe::reaches(const Signal& signal, double level) const {
    const Time now = lift_.now();
    if (signal.source == Signal::Source::age) {
        const Time delivered = history_.value(signal.id).delivered;
        return delivered == never ? never
                                  : passes(sim::Segment::motion(delivered, 0, 1), level, now);
    }
    if (!lift_.car().moving()) return never;
    const sim::Segment& motion = lift_.car().motion();
    if (signal.quantity() == PlantQuantity::position) return passes(motion, level, now);
    return std::min(passes(motion.derivative(), level, now),
                    passes(motion.derivative(), -level, now));
}

std::vector<std::string> Probe::seen(const Condition& condition) const {
    std::vector<std::string> lines;
    for (const Signal& signal : condition.signals()) lines.push_back(describe(signal));
    return lines;
}

std::string Probe::describe(const Signal& signal) const {
    const auto unknown = [&](const std::string& why) {
        return fmt::format("{} is unknown: {}", signal.name(), why);
    };
    switch (lack(signal)) {
    case Lack::none: break;
    case Lack::first_frame:
        if (messages_.find(signal.id)->type->sender == Sender::optional_echo)
            return unknown("no node has sent this optional echo; wire. reads the lamp itself");
        return unknown("no such frame has ever been delivered");
    case Lack::frame_after_restart:
        return unknown("no such frame has been delivered since its sender started again");
    case Lack::overdue:
        return unknown(fmt::format("it is overdue; the last frame, at {:.4f} s, said {}",
                                   to_seconds(history_.value(signal.id).delivered - origin_),
                                   signal.format(read(signal))));
    }
    std::string present = fmt::format("{} is {}", signal.name(), signal.format(read(signal)));
    const auto since = [&](Time changed) {
        return changed == never || changed < origin_
                   ? present + ", unchanged since the start"
                   : fmt::format("{}, last changed at {:.4f} s", present,
                                 to_seconds(changed - origin_));
    };
    if (signal.source == Signal::Source::plant) return since(tracks_.at(signal.quantity()).changed);

    const BusHistory::Value& value = history_.value(signal.id);
    if (!is_wire(signal.id) && value.delivered == never)
        return present + ", and no such frame has ever been delivered";
    if (signal.source == Signal::Source::age) return present;
    const bool has_past = value.changed != never && value.changed >= origin_;
    return since(value.changed) + (has_past ? " from " + format_value(value.before) : "") +
           (value.at_rest ? "; its actuator is at rest" : "");
}

}  // namespace liftbench::bench
