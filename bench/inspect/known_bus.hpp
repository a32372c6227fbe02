#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/bench/config/resolve.hpp>
#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/response_time.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench::bench {

namespace recorded {
struct Header;
}

/// What the user has said of a bus, as they typed it.
struct BusOptions {
    Options run;
    std::vector<std::string> dbc_files;
    bool encoding_given = false;  ///< if so, `run.encoding` applies to the DBC files too
    std::optional<std::string> data_bitrate;
};

struct TimedMessage {
    std::string name;
    PeriodicMessage timing;
    std::optional<Duration> deadline;  ///< by default its period
    bool periodic = false;        ///< if not, its period is only the least time between two frames
    bool also_on_events = false;  ///< so it is sent more often than `timing` counts
    bool one_frame = true;        ///< if not, it needs a transport protocol
    bool switches_bitrate = false;
};

/// The messages and speed of a bus. They come from DBC files, from a recording's plant, or from the
/// plant that the user has named.
struct KnownBus {
    /// `found_bitrate` is that of an adapter, or 0. Throws UserError.
    KnownBus(const BusOptions& options, const recorded::Header* recording,
             std::uint32_t found_bitrate, const Warn& warn);

    dbc::Database database;
    std::vector<TimedMessage> messages;  ///< the messages on the bus, in order of priority
    std::uint32_t bitrate = 0;
    bool bitrate_assumed = false;
    std::uint32_t data_bitrate = 0;  ///< 0 if it is not known

    /// Nodes that send in the order of queueing, not of priority.
    std::vector<std::string> fifo_nodes;
};

}  // namespace liftbench::bench
