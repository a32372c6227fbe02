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

/// The default tolerance for a node that is not replayed in the way that it ran. An input can then
/// fall on the other side of a controller's step. The response is then later by one period of that
/// controller or its message, which is up to 100 ms for a lift's buttons.
inline constexpr Duration usual_tolerance = 120ms;
inline constexpr Duration greatest_tolerance = 10s;

struct Request {
    std::string file;  ///< for error messages
    RunSpec run;       ///< from `recorded_bench`
    std::size_t node = 0;

    /// The recorded node, but `builtin` or `emulated`, and with the library or image to play.
    NodeSpec firmware;

    /// The default is 0 for a builtin node that a library plays, and otherwise `usual_tolerance`.
    std::optional<Duration> tolerance;

    /// A line that the firmware prints, with the node's clock.
    std::function<void(Time clock, std::string_view line)> on_log;
};

struct Input {
    Time time;
    BusFrame frame;
};

/// The result of a replay. Times are on the scenario's clock, and below 0 before that started.
struct Report {
    Duration tolerance{0};
    Time played{0};            ///< until the end, or the difference
    std::uint64_t frames = 0;  ///< the recorded outputs that were read
    std::uint64_t wire_changes = 0;
    std::vector<std::string> notes;

    std::optional<Difference> difference;
    unsigned starts = 0;  ///< how often the node had started by then
    /// The last inputs to change before the difference, one for each ID.
    std::vector<Input> inputs;
};

/// Gives the firmware all that the recorded node got, whatever it answers, until the first output
/// that differs. `reader` must keep the prelude. Throws UserError.
Report play(RecordingReader& reader, const Request& request, WireTrace& trace);

}  // namespace liftbench::bench::replay
