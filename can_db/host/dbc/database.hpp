#pragma once

// What a DBC file says of a bus. Names, units and labels are already `printable`.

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

    /// How users write and read a signal's values. A DBC does not say, so its signals are numbers.
    enum class Kind : std::uint8_t {
        number,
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

    /// The range of the raw value. The range in a DBC is not read.
    std::int64_t least = INT64_MIN;
    std::int64_t most = INT64_MAX;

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
    bool j1939 = false;  ///< known by its PGN, with any priority and addresses
    bool gmlan = false;  ///< known by its parameter ID, with any priority and source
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
