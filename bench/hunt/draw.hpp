#pragma once

// The parts of one action, drawn within its entry.

#include <liftbench/bench/hunt/hunt_model.hpp>
#include <liftbench/bench/hunt/random_choices.hpp>
#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// One part, one group, or several groups.
void draw_target(Action& action, const HuntContext& context, RandomChoices& random);

/// The amount and the length, with a liking for the limits.
void draw_size(Action& action, const EnvelopeEntry& entry, RandomChoices& random);

/// Makes a burst long and complete, and of several types of message.
void draw_outage(Action& action, const HuntContext& context, RandomChoices& random);

/// A part at this place, if it has any.
void draw_part_at(int place, Action& action, const EnvelopeEntry& entry, RandomChoices& random);

/// A moment at which it can be done, and may matter.
State draw_aim(const EnvelopeEntry& entry, const StateTable& states, RandomChoices& random);

}  // namespace liftbench::bench::hunt
