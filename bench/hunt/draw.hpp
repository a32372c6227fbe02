#pragma once

// Functions that draw the fields of one action at random, within its envelope entry.

#include <liftbench/bench/hunt/hunt_model.hpp>
#include <liftbench/bench/hunt/random_choices.hpp>
#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// Draws the target: one part, one group, or several groups.
void draw_target(Action& action, const HuntContext& context, RandomChoices& random);

/// Draws the amount and the length, favouring their limits.
void draw_size(Action& action, const EnvelopeEntry& entry, RandomChoices& random);

/// Makes a burst long and complete, and of several types of message.
void draw_outage(Action& action, const HuntContext& context, RandomChoices& random);

/// Draws a part at this place, if the place has any.
void draw_part_at(int place, Action& action, const EnvelopeEntry& entry, RandomChoices& random);

/// Draws a state in which the entry's action can be done, and may matter.
State draw_aim(const EnvelopeEntry& entry, const StateTable& states, RandomChoices& random);

}  // namespace liftbench::bench::hunt
