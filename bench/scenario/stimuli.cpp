#include <algorithm>

#include <liftbench/bench/monitors/dependence.hpp>
#include <liftbench/bench/scenario/stimuli.hpp>

namespace liftbench::bench {

template <typename Stimulus>
void Stimuli::end_in_time(const Stimulus& stimulus) {
    rig_.after(stimulus.lasts, [this, &stimulus] { end(stimulus); });
}

void Stimuli::apply(const step::Press& press) {
    for (const Button button : press.buttons) rig_.lift().panel().press(button);
    presses_.push_back(&press);
    end_in_time(press);
}

void Stimuli::end(const step::Press& press) {
    if (presses_.remove(&press) == 0) return;
    for (const Button button : press.buttons) rig_.lift().panel().release(button);
}

void Stimuli::apply(const step::Obstruct& obstruction) {
    obstructions_.push_back(&obstruction);
    update_obstacles();
    end_in_time(obstruction);
}

void Stimuli::end(const step::Obstruct& obstruction) {
    if (obstructions_.remove(&obstruction) > 0) update_obstacles();
}

void Stimuli::apply(const step::Load& load) {
    loads_.push_back(&load);
    update_load();
    end_in_time(load);
}

void Stimuli::end(const step::Load& load) {
    if (loads_.remove(&load) > 0) update_load();
}

void Stimuli::apply(const step::Force& force) {
    forces_.push_back(&force);
    update_force();
    end_in_time(force);
}

void Stimuli::end(const step::Force& force) {
    if (forces_.remove(&force) > 0) update_force();
}

void Stimuli::apply(const step::Slip& slip) { rig_.lift().car().displace(-slip.metres); }

void Stimuli::apply(const step::Send& send) {
    rig_.connect(*this, "the scenario");
    send_frame(send.frame, Trigger::event);
    repeats_.erase(send.frame.id.raw());
    if (send.every < send.lasts) repeats_.try_emplace(send.frame.id.raw(), *this, send);
}

void Stimuli::end(const step::Send& send) {
    std::erase_if(repeats_, [&](const auto& repeat) { return repeat.second.origin == &send; });
}

Stimuli::Repeat::Repeat(Stimuli& stimuli, const step::Send& send)
    : origin{&send},
      end{send.lasts == never ? never : stimuli.rig_.simulator().now() + send.lasts},
      alarm{stimuli.rig_.simulator(), sim::Phase::nodes, [this, &stimuli, &send] {
                stimuli.send_frame(send.frame, Trigger::period);
                if (stimuli.rig_.simulator().now() + send.every < end) alarm.set_after(send.every);
            }} {
    alarm.set_after(send.every);
}

void Stimuli::send_frame(const Frame& frame, Trigger trigger) {
    enqueue(frame, trigger);
    if (!is_wire(frame.id) && Dependence::of_stop().on(frame.id))
        plays_until_ = rig_.simulator().now() + rig_.spec().building.service.call_grace;
}

bool Stimuli::holds_car_up() const {
    return !forces_.empty() || rig_.simulator().now() <= plays_until_;
}

void Stimuli::update_obstacles() {
    for (const Hallway hallway : front_and_back) {
        std::optional<int> widest;
        for (const step::Obstruct* obstruction : obstructions_) {
            if (obstruction->hallway == hallway)
                widest = std::max(widest.value_or(0), obstruction->width);
        }
        rig_.lift().door(hallway).place_obstacle(widest);
    }
}

void Stimuli::update_load() {
    const double pounds = loads_.empty() ? 0 : loads_.back()->pounds;
    if (pounds != pounds_) rig_.lift().add_load(pounds - std::exchange(pounds_, pounds));
}

void Stimuli::update_force() {
    rig_.lift().car().force_velocity(forces_.empty() ? std::nullopt
                                                     : std::optional{forces_.back()->velocity});
}

}  // namespace liftbench::bench
