#include <algorithm>

#include <liftbench/bench/scenario/effects.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {
namespace {

const Step* step_of(const Effect& effect) {
    const auto* const* step = std::get_if<const Step*>(&effect.begun);
    return step != nullptr ? *step : nullptr;
}

bool repeats(const Effect& effect, FrameId id) {
    const Step* step = step_of(effect);
    const auto* send = step != nullptr ? std::get_if<step::Send>(&step->action) : nullptr;
    return send != nullptr && send->frame.id == id;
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

void Effects::apply(const Step& step) {
    if (const auto* fault = std::get_if<Fault>(&step.action)) faults_.inject(*fault);
    if (const auto* send = std::get_if<step::Send>(&step.action)) {
        end_each([&](const Effect& effect) { return repeats(effect, send->frame.id); });
        sender_.begin(*send);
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

std::vector<std::pair<const Step*, std::string_view>> Effects::without_effect() const {
    std::vector<std::pair<const Step*, std::string_view>> steps;
    for (const Step* step : plant_steps_) {
        const std::string_view why =
            rig_.plant().why_no_effect(std::get<PlantAction>(step->action));
        if (!why.empty()) steps.emplace_back(step, why);
    }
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
    if (const auto* send = std::get_if<step::Send>(&begun->action)) sender_.end(*send);
    if (const auto* action = std::get_if<PlantAction>(&begun->action)) rig_.plant().end(*action);
}

}  // namespace liftbench::bench
