#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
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
    std::vector<std::string> dbc_files;  ///< each `FILE`, or `CHANNEL=FILE`
    bool j1939 = false;
    std::optional<std::string> data_bitrate;
};

struct TimedMessage {
    std::string name;
    PeriodicMessage timing;
    std::optional<Duration> deadline;  ///< by default its period
    bool periodic = false;        ///< if not, its period is only the least time between two frames
    bool also_on_events = false;  ///< so it is sent more often than `timing` counts
    bool one_frame = true;        ///< if not, it needs a transport protocol
    bool unused = false;          ///< it has no period because it is not sent
    bool switches_bitrate = false;
    std::vector<std::string> carries{};  ///< the plant's messages that a map has put into it
};

/// The messages and speed of a bus. They come from DBC files, from a recording, or from the bench
/// or plant that the user has named.
struct KnownBus {
    /// The bus of one channel. `found_bitrate` is that of an adapter, or 0. Throws UserError.
    KnownBus(const BusOptions& options, const recorded::Header* recording,
             std::uint32_t found_bitrate, const Warn& warn, std::string_view channel = {});

    /// The same, for a caller who has read the bench that `options` name.
    KnownBus(const BusOptions& options, const RunSpec& bench, const recorded::Header* recording,
             std::uint32_t found_bitrate, const Warn& warn, std::string_view channel);

    dbc::Database database;
    bool from_files = false;     ///< its messages are those of DBC files, and not a plant's
    bool has_own_files = false;  ///< the user has named a DBC for just this channel
    bool j1939 = false;
    std::vector<TimedMessage> messages;  ///< the messages on the bus, in order of priority
    std::uint32_t bitrate = 0;
    bool bitrate_assumed = false;
    std::uint32_t data_bitrate = 0;  ///< 0 if it is not known

    /// Nodes that send in the order of queueing, not of priority.
    std::vector<std::string> fifo_nodes;
};

/// The channels for which the user has named a DBC of their own.
std::set<std::string> channels_with_dbc(const BusOptions& options);

/// The bus of every channel.
class KnownBuses {
public:
    /// The arguments are those of KnownBus.
    KnownBuses(const BusOptions& options, const recorded::Header* recording,
               std::uint32_t found_bitrate, const Warn& warn);

    const KnownBus& of(std::string_view channel) const;

    /// The channels of a bench or a recording that has several buses. Empty if it has one.
    const std::vector<std::string>& names() const { return names_; }

    /// False for a channel that is none of several buses, so that nothing decodes its frames.
    bool knows(std::string_view channel) const;

    /// Those of `channels_with_dbc` and `names`, and under an empty name that of all other
    /// channels.
    const std::map<std::string, KnownBus, std::less<>>& all() const { return buses_; }

private:
    std::map<std::string, KnownBus, std::less<>> buses_;
    std::vector<std::string> names_;
    std::map<std::string, std::string, std::less<>> bus_of_port_;
};

}  // namespace liftbench::bench
