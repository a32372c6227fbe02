#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/bench/replay/difference.hpp>
#include <liftbench/bench/replay/wire_trace.hpp>
#include <liftbench/bench/results/recording_reader.hpp>
#include <liftbench/bench/spec/spec.hpp>

namespace liftbench::bench::replay {

/// Where a node did not run as it is played, an input can fall on the other side of a step. What
/// follows is then a period of that controller or its message later, up to the buttons' 100 ms.
inline constexpr Duration usual_tolerance = 120ms;
inline constexpr Duration greatest_tolerance = 10s;

struct Request {
    std::string file;  ///< for messages
    RunSpec run;       ///< from `recorded_bench`
    std::size_t node = 0;

    /// The recorded node, but `builtin` or `emulated`, and with the library or image to play.
    NodeSpec firmware;

    /// By default none for a builtin node that a library plays, and otherwise the usual one.
    std::optional<Duration> tolerance;

    /// A line that the firmware prints, with its own clock.
    std::function<void(Time clock, std::string_view line)> on_log;
};

struct Input {
    Time time;
    Frame frame;
};

/// Times are on the scenario's clock, and below 0 before that started.
struct Report {
    Duration tolerance{0};
    Time played{0};            ///< until the end, or the difference
    std::uint64_t frames = 0;  ///< the recorded outputs that were read
    std::uint64_t wire_changes = 0;
    std::vector<std::string> notes;

    std::optional<Difference> difference;
    unsigned starts = 0;        ///< how often the node had started by then
    std::vector<Input> inputs;  ///< the last to change before it, one for each ID
};

/// Gives the firmware all that the recorded node got, whatever it answers, until the first output
/// that differs. `reader` must keep the prelude. Throws UserError.
Report play(RecordingReader& reader, const Request& request, WireTrace& trace);

}  // namespace liftbench::bench::replay
