#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <liftbench/bench/replay/track.hpp>
#include <liftbench/bench/replay/wire_trace.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::bench::replay {

/// The tracks of all of a node's outputs, from one start of it until it stops.
class Comparison {
public:
    struct Settings {
        Duration tolerance{0};
        bool exact = false;  ///< both sides have run on the bench's clock, and in the same way
        bool wires_on_bus = false;
    };

    Comparison(const MessageSet& messages, const WireTrace& trace, const Settings& settings)
        : messages_{messages},
          trace_{trace},
          settings_{settings},
          last_idle_(messages.buses().size()) {}

    void recorded(const Track::Output& output, Time began);

    /// Adds a replayed output. False if so many are waiting that no node's queue would take it.
    bool replayed(Track::Output output);

    void bus_idle(BusIndex bus, Time from, Time until);
    void bus_won(BusIndex bus, Time began, std::uint32_t key);

    /// `judge` and `close` work as in `Track`, over all tracks.
    std::optional<Difference> judge(Time settled);
    std::optional<Difference> close(Time recorded_from, Time replayed_from);

private:
    Track& track(BusId id);

    const MessageSet& messages_;
    const WireTrace& trace_;
    Settings settings_;
    /// By bus, arbitration key and raw ID. A mapped message has the first two of its carrier.
    std::map<std::tuple<BusIndex, std::uint32_t, std::uint32_t>, Track> tracks_;
    std::vector<Time> last_idle_;  // by bus
};

}  // namespace liftbench::bench::replay
