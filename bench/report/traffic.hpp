#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/bus/id_slots.hpp>
#include <liftbench/bench/results/recording.hpp>

namespace liftbench::bench {

/// What a recording has shown of each ID, on the bus and on the wires.
class ReportTraffic {
public:
    /// Beyond this many IDs, an ID that belongs to no message gets no figures of its own.
    static constexpr std::size_t most_ids = 4096;

    /// The longest time in which something did not happen, counting from the start of the run.
    struct Absence {
        Time since{0};
        Time longest_from{0};
        Duration longest{0};

        void end(Time time) {
            if (time - since > longest) {
                longest = time - since;
                longest_from = since;
            }
            since = time;
        }
    };

    struct Id {
        std::uint32_t slot = 0;  ///< from 1; 0 stands for all further IDs
        std::optional<Frame> latest;
        int bits = 0;                    ///< the length of `latest`
        std::optional<Frame> delivered;  ///< the latest frame that was delivered
        std::optional<Frame> wire;       ///< the wire's value, which has no bytes at rest

        std::uint64_t frames = 0;
        std::uint64_t dropped = 0;
        Time last{0};
        Duration longest_gap{0};
        Time longest_gap_at{0};
        Absence unsent;
        Absence undelivered;
    };

    /// `header` must outlive this object.
    explicit ReportTraffic(const recorded::Header& header) : header_{header} {}

    Id& of(FrameId id);

    /// Counts a frame, but leaves `delivered` to the caller.
    Id& count(Time time, const recorded::SentFrame& sent);

    /// The IDs, by slot.
    const std::vector<Id>& ids() const { return ids_; }

    /// Adds the members `types` and `messages`: how to decode each ID, its figures, and its bounds.
    void describe(const std::vector<Latency>& latencies, Time end, Json& summary) const;

private:
    const recorded::Header& header_;
    std::vector<Id> ids_{1};
    IdSlots slots_;
};

}  // namespace liftbench::bench
