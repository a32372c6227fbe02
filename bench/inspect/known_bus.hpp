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
    bool encoding_given = false;  ///< then `run.encoding` is that of the DBC files too
    std::optional<std::string> data_bitrate;
};

struct TimedMessage {
    std::string name;
    PeriodicMessage timing;
    std::optional<Duration> deadline;  ///< by default its period
    bool periodic = false;             ///< or else its period is only the least time between two
    bool also_on_events = false;       ///< more often than `timing` counts
    bool one_frame = true;             ///< or else it needs a transport protocol
    bool switches_bitrate = false;
};

/// The messages and speed of a bus: by DBC files, or a recording's building, or the user's.
struct KnownBus {
    /// `found_bitrate` is that of an adapter, or 0. Throws UserError.
    KnownBus(const BusOptions& options, const recorded::Header* recording,
             std::uint32_t found_bitrate, const Warn& warn);

    dbc::Database database;
    std::vector<TimedMessage> messages;  ///< those on the bus, in order of priority
    std::uint32_t bitrate = 0;
    bool bitrate_assumed = false;
    std::uint32_t data_bitrate = 0;  ///< 0 if it is not known

    /// Nodes that send in the order of queueing, not of priority.
    std::vector<std::string> fifo_nodes;
};

}  // namespace liftbench::bench
