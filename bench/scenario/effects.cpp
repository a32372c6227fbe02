#include <liftbench/bench/scenario/effects.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench::bench {

void Effects::apply(const Fault& fault) {
    faults_.inject(fault);
    note(fault.text, fault.length == never ? never : fault.from + fault.length, &fault);
}

void Effects::apply(const Step& step) {
    if (const auto* fault = std::get_if<Fault>(&step.action)) faults_.inject(*fault);
    if (const auto* send = std::get_if<step::Send>(&step.action)) sender_.begin(*send);
    if (const auto* earlier = std::get_if<step::End>(&step.action)) end(earlier->begun);
    if (const auto* named = std::get_if<step::EndNamed>(&step.action)) end_named(named->text);
    if (const auto* action = std::get_if<PlantAction>(&step.action)) {
        rig_.plant().apply(*action);
        if (action->lasts > Duration{0})
            rig_.after(action->lasts, [this, action] { rig_.plant().end(*action); });
    }
    note(step.text, step.lasts(), &step);
}

const std::vector<Effect>& Effects::under_way() {
    std::erase_if(effects_, [&](const Effect& effect) { return effect.over <= rig_.clock(); });
    return effects_;
}

void Effects::note(std::string_view text, Duration lasts,
                   std::variant<const Step*, const Fault*> begun) {
    if (lasts > Duration{0})
        effects_.push_back({text, lasts == never ? never : rig_.clock() + lasts, begun});
}

void Effects::end(const Step* begun) {
    if (const auto* fault = std::get_if<Fault>(&begun->action)) end(fault);
    if (const auto* send = std::get_if<step::Send>(&begun->action)) sender_.end(*send);
    if (const auto* action = std::get_if<PlantAction>(&begun->action)) rig_.plant().end(*action);
}

void Effects::end_named(const std::string& text) {
    for (Effect& effect : effects_) {
        if (effect.over <= rig_.clock() || lower(effect.text) != text) continue;
        effect.over = rig_.clock();
        std::visit([this](const auto* begun) { this->end(begun); }, effect.begun);
    }
}

}  // namespace liftbench::bench
