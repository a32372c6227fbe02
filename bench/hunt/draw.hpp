#pragma once

// The parts of one action, drawn within its allowance.

#include <liftbench/bench/hunt/dice.hpp>
#include <liftbench/bench/hunt/trial.hpp>

namespace liftbench::bench::hunt {

/// One part, one group, or several groups.
void draw_target(Action& action, const EnvelopeEntry& allowance, Dice& dice);

/// The amount and the length, with a liking for the limits.
void draw_size(Action& action, const EnvelopeEntry& allowance, const plant::Building& building,
               Dice& dice);

/// Makes a burst long and complete, and of several types of message.
void draw_outage(Action& action, const EnvelopeEntry& allowance, Dice& dice);

/// A part at this floor, if it has any.
void draw_part_at(Floor floor, Action& action, const EnvelopeEntry& allowance, Dice& dice);

/// A moment at which several actions together may matter.
Moment draw_theme(Dice& dice);

/// A moment at which it can be done, and may matter.
Moment draw_aim(const EnvelopeEntry& allowance, Dice& dice);

}  // namespace liftbench::bench::hunt
