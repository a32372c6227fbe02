#include <algorithm>

#include <liftbench/bench/scenario/effects.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

const Step* step_of(const Effect& effect) {
    const auto* const* step = std::get_if<const Step*>(&effect.begun);
    return step != nullptr ? *step : nullptr;
}

bool repeats(const Effect& effect, BusId id) {
    const Step* step = step_of(effect);
    const auto* send = step != nullptr ? std::get_if<step::Send>(&step->action) : nullptr;
    return send != nullptr && send->frame.bus_id() == id;
}

}  // namespace

void Effects::apply(const Fault& fault) {
    faults_.inject(fault);
    note(fault.text, fault.length == never ? never : fault.from + fault.length, &fault);
}

template <typename Which>
void Effects::end_each(Which which) {
    for (Effect& effect : effects_) {
        if (effect.over <= rig_.clock() || !which(effect)) continue;
        effect.over = rig_.clock();
        std::visit([this](const auto* begun) { this->end(begun); }, effect.begun);
    }
}

FrameSender& Effects::sender_of(const step::Send& send) {
    const BusIndex bus = send.frame.bus == off_bus ? 0 : send.frame.bus;
    return senders_.try_emplace(bus, rig_, bus).first->second;
}

SimulatedSender& Effects::node_of(const step::Set& set) {
    return *rig_.node(set.message->node.value_or(0)).simulated();
}

void Effects::apply(const Step& step) {
    if (const auto* fault = std::get_if<Fault>(&step.action)) faults_.inject(*fault);
    if (const auto* send = std::get_if<step::Send>(&step.action)) {
        end_each([&](const Effect& effect) { return repeats(effect, send->frame.bus_id()); });
        sender_of(*send).begin(step, *send);
    }
    if (const auto* set = std::get_if<step::Set>(&step.action)) {
        node_of(*set).set(*set);
        const bool off = !rig_.node(set->message->node.value_or(0)).health().powered;
        if (off && !set->message->periodic() && !set->length) unshown_.push_back(&step);
        const auto end = [this, &step, set] {
            if (!node_of(*set).undo(*set)) unshown_.push_back(&step);
        };
        if (set->length) rig_.after(*set->length, end, rig_.phase_of_steps());
    }
    if (const auto* set = std::get_if<step::SetPins>(&step.action)) {
        rig_.pins().set(set->values, set, set->lasts == never);
        if (set->lasts != never) rig_.after(set->lasts, [this, set] { rig_.pins().release(set); });
    }
    if (const auto* play = std::get_if<step::Play>(&step.action)) {
        faults_.inject(play->quiet);
        player_.begin(step, *play);
    }
    if (const auto* type = std::get_if<step::Type>(&step.action)) {
        if (!rig_.node(type->node).type(type->text)) untyped_.push_back(&step);
    }
    if (const auto* earlier = std::get_if<step::End>(&step.action))
        end_each([&](const Effect& effect) { return step_of(effect) == earlier->begun; });
    if (const auto* named = std::get_if<step::EndNamed>(&step.action))
        end_each([&](const Effect& effect) { return lower(effect.text) == named->text; });
    if (const auto* action = std::get_if<PlantAction>(&step.action)) {
        rig_.plant().apply(*action);
        plant_steps_.push_back(&step);
        if (action->lasts > Duration{0})
            rig_.after(action->lasts, [this, action] { rig_.plant().end(*action); });
    }
    note(step.text, step.lasts(), &step);
}

const Effect* Effects::unfinished() const {
    const auto found = std::ranges::find_if(effects_, [&](const Effect& effect) {
        return effect.over != never && effect.over > rig_.clock();
    });
    return found == effects_.end() ? nullptr : &*found;
}

const Step* Effects::unsent() const {
    for (const auto& [bus, sender] : senders_) {
        if (const Step* step = sender.unsent()) return step;
    }
    return player_.unsent();
}

bool Effects::awaits_bus() const {
    constexpr Duration patience = 2s;
    if (unsent() == nullptr) return false;
    Time progressed = player_.progressed();
    for (const auto& [bus, sender] : senders_)
        progressed = std::max(progressed, sender.progressed());
    return rig_.simulator().now() < progressed + patience + rig_.findings().grace().lag();
}

std::vector<std::pair<const Step*, std::string_view>> Effects::without_effect() const {
    std::vector<std::pair<const Step*, std::string_view>> steps;
    for (const Step* step : plant_steps_) {
        const std::string_view why =
            rig_.plant().why_no_effect(std::get<PlantAction>(step->action));
        if (!why.empty()) steps.emplace_back(step, why);
    }
    for (const Step* step : unshown_) steps.emplace_back(step, "no frame was sent with its values");
    for (const Step* step : untyped_) steps.emplace_back(step, "the node could not take the text");
    if (const Step* step = unsent()) steps.emplace_back(step, "a frame of it never got the bus");
    return steps;
}

const std::vector<Effect>& Effects::under_way() {
    std::erase_if(effects_, [&](const Effect& effect) { return effect.over <= rig_.clock(); });
    return effects_;
}

void Effects::note(std::string_view text, Duration lasts,
                   std::variant<const Step*, const Fault*> begun) {
    if (lasts == Duration{0}) return;
    if (effects_.size() == effects_.capacity()) under_way();  // drops those that are over
    effects_.push_back({text, lasts == never ? never : rig_.clock() + lasts, begun});
}

void Effects::end(const Step* begun) {
    if (const auto* fault = std::get_if<Fault>(&begun->action)) end(fault);
    if (const auto* send = std::get_if<step::Send>(&begun->action)) sender_of(*send).end(*send);
    if (const auto* set = std::get_if<step::Set>(&begun->action)) node_of(*set).undo(*set);
    if (const auto* set = std::get_if<step::SetPins>(&begun->action)) rig_.pins().release(set);
    if (const auto* play = std::get_if<step::Play>(&begun->action)) {
        faults_.end(play->quiet);
        player_.end(*play);
    }
    if (const auto* action = std::get_if<PlantAction>(&begun->action)) rig_.plant().end(*action);
}

}  // namespace liftbench::bench
