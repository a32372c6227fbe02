#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <liftbench/bench/rig/result.hpp>

namespace liftbench::bench {

/// How one run of a suite went, in every form in which it is reported.
struct Outcome {
    /// Why the run gave no result of its own. Its verdict is then `invalid`.
    enum class Trouble : std::uint8_t { none, crash, set_up, no_can_in_kernel };

    Verdict verdict = Verdict::invalid;
    Trouble trouble = Trouble::none;
    Duration took{0};
    std::string reason;
    std::string summary;
    std::string json;
    std::string junit;
    std::string messages;  ///< warnings and node output that nobody has been shown yet
};

/// An outcome as bytes that pass from a worker to its parent, and back.
std::string pack(Outcome outcome);
Outcome unpack_outcome(std::string_view bytes);

}  // namespace liftbench::bench
