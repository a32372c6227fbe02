#pragma once

// What a DBC file says of a bus. Names, units and labels are already `printable`.

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <liftbench/can_db/core/frame.hpp>
#include <liftbench/can_db/core/time.hpp>
#include <liftbench/can_db/host/dbc/decimal_scale.hpp>

namespace liftbench::dbc {

/// A value table. A key above the range of its type wraps around.
using Labels = std::map<std::int64_t, std::string>;

struct Signal {
    enum class Type : std::uint8_t { unsigned_integer, signed_integer, floating };

    struct Range {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
    };

    /// The least and the greatest physical value.
    struct Limits {
        double least = 0;
        double most = 0;
    };

    /// What a change of the signal does to its message, by GenSigSendType.
    enum class Sending : std::uint8_t { with_message, on_write, on_change, if_active };

    /// How users write and read a signal's values.
    enum class Kind : std::uint8_t {
        number,
        mixed,  ///< a number or one of `labels`, as in a DBC
        flag,
        choice,   ///< one of `labels`
        ordinal,  ///< one of several things that count from 1, which `counts` names
    };

    std::string name;
    std::string unit;
    std::string comment;

    /// Little-endian: its lowest bit, where bit 0 is the lowest of the first byte.
    /// Big-endian: its highest bit, where bit 0 is the highest of the first byte.
    std::size_t first_bit = 0;
    std::size_t bits = 0;
    bool big_endian = false;
    Type type = Type::unsigned_integer;
    double factor = 1;
    double offset = 0;
    std::optional<DecimalScale> decimal;   ///< set by `Database::add`, if the numbers fit
    std::shared_ptr<const Labels> labels;  ///< may be null

    /// The signal is in a frame only if this other signal of its message is, with a raw value in
    /// one of `cases`.
    std::optional<std::size_t> multiplexer;
    std::vector<Range> cases;
    bool selects = false;  ///< this signal is the multiplexer of another

    Kind kind = Kind::number;
    std::string_view counts;

    /// The range of the raw value, for a signal that is not from a DBC.
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;

    std::optional<Limits> limits;
    std::string start;     ///< GenSigStartValue as it is written: a raw number, or empty
    std::string inactive;  ///< GenSigInactiveValue, likewise
    Sending sending = Sending::with_message;
    bool repeats = false;  ///< a frame that this signal causes is repeated

    std::size_t bytes_needed() const { return (first_bit + bits + 7) / 8; }
};

struct Message {
    FrameId id;
    std::string name;
    std::string comment;
    std::size_t length = 0;
    std::vector<Signal> signals;

    std::optional<Duration> cycle_time;
    bool also_on_events = false;  ///< by its send type, or a faster cycle time
    bool fd = false;
    bool switches_bitrate = false;
    bool states_brs = false;  ///< the file says whether it does
    bool j1939 = false;       ///< known by its PGN, with any priority and addresses
    bool gmlan = false;       ///< known by its parameter ID, with any priority and source

    /// How the message is sent, beside its cycle time.
    struct Sending {
        bool cyclic = true;      ///< its cycle time, if it has one, holds at all times
        bool on_write = false;   ///< it is sent whenever a signal is written
        bool if_active = false;  ///< it has a cycle while a signal differs from its inactive value
        bool repeats = false;    ///< a frame that an event causes is repeated
        int repetitions = 0;
        std::optional<Duration> fast_cycle;  ///< while it is active, and between repetitions
        Duration least_gap{0};
        Duration start_delay{0};
    };

    Sending sending;

    /// Whether it has a cycle while a signal differs from its inactive value, by its own send type
    /// or by a signal's.
    bool can_be_active() const {
        return sending.if_active ||
               std::ranges::count(signals, Signal::Sending::if_active, &Signal::sending) > 0;
    }
    std::vector<std::string> senders;    ///< the one of its BO_ first; empty if it has none
    std::vector<std::string> receivers;  ///< of any of its signals
    int line = 0;                        ///< of its BO_
};

class Database {
public:
    /// Of two messages with one ID, `find` gives the later.
    void add(Message message);

    /// Takes in all of another file.
    void merge(const Database& other);

    std::span<const Message> messages() const { return messages_; }

    /// The message of this ID; or else the one that fits it best; or null.
    const Message* find(FrameId id) const;
    const Message* find_exact(FrameId id) const;

    /// Of the J1939 messages of this ID's PGN, or the GMLAN messages of its parameter ID, those
    /// whose addresses fit best.
    std::vector<const Message*> best_fits(FrameId id) const;

    /// Whether a message would fit this ID, if the file had declared it as J1939's.
    bool would_fit_as_j1939(FrameId id) const;

    bool has_j1939() const { return has_j1939_; }

    const Message* find(std::string_view name) const;

    std::vector<std::string> nodes;  ///< those of BU_, and then any other senders and receivers
    std::optional<std::uint32_t> bitrate;
    std::optional<std::uint32_t> data_bitrate;

private:
    std::vector<Message> messages_;
    /// A cache by a hash of the ID, which avoids the map's division.
    std::array<std::uint32_t, 4096> shortcuts_{};
    std::unordered_map<std::uint32_t, std::size_t> by_id_;
    /// Raw IDs, by PGN or parameter ID.
    std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> by_group_;
    std::unordered_set<std::uint32_t> undeclared_groups_;
    bool has_j1939_ = false;
    std::map<std::string, std::size_t, std::less<>> by_name_;
};

}  // namespace liftbench::dbc
