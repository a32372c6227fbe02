#pragma once

#include <string>

#include <liftbench/bench/hunt/lane.hpp>

namespace liftbench::bench::hunt {

/// A lane as bytes that pass from a worker to its parent, and are stored for resuming.
std::string pack(const Lane& lane);

/// Throws InputError if the bytes are not a lane of this envelope.
Lane unpack_lane(const std::string& bytes, const Envelope& envelope, const Location& where);

}  // namespace liftbench::bench::hunt
