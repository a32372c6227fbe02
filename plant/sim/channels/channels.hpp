#pragma once

// Channels carry timed values from the parts of a simulation that write to those that read, which
// need share only a name and a type. Each WriteToken makes one entry in its channel.
//
// All is synchronous and for one thread. Any callback may write, read, and make or destroy tokens,
// its own included. What it throws reaches whoever caused the call, so one that hears of an
// entry's end, which a destructor causes, must not throw.

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/plant/sim/channels/data_type.hpp>
#include <liftbench/plant/sim/error.hpp>
#include <liftbench/plant/sim/time.hpp>

namespace liftbench::sim {

/// An error on a channel. Its message names the channel and the cause.
class ChannelError : public Error {
public:
    ChannelError(std::string_view channel, const std::string& cause);
};

/// The first token sets a channel's type: its own, or the last of its named bases. Every later
/// token must be of that type or derive from it.
class WrongType : public ChannelError {
public:
    using ChannelError::ChannelError;
};

/// A read or write through a token that is not valid.
class InvalidToken : public ChannelError {
public:
    using ChannelError::ChannelError;
};

/// The time from `start` up to but without `end`. An event's span ends where it starts.
struct TimeSpan {
    Time start{0};
    Time end{0};

    bool operator==(const TimeSpan&) const = default;
};

/// A stream has one value at every time. Events have instants, which several may share.
enum class Timing : std::uint8_t { stream, events };

/// How many entries a reader takes and needs, or a writer allows in its channel.
enum class Arity : std::uint8_t { one, zero_or_one, one_or_more, zero_or_more };

/// Whether a ChannelSender packs each value whole, or as its difference from the one before.
enum class Packing : std::uint8_t { full, difference };

/// Bulk values get only the room in a packet that regular ones leave.
enum class Transport : std::uint8_t { regular, bulk };

/// An entry's number. Numbers count from 0 in each channel, and are never reused.
using EntryNumber = std::uint64_t;

struct EntryInfo {
    EntryNumber number = 0;
    std::string label;
    Timing timing = Timing::stream;
    Packing packing = Packing::full;
    Transport transport = Transport::regular;
    const DataType* type = nullptr;

    template <typename T>
    bool readable_as() const {
        return type->is(data_type<T>());
    }
};

/// A value as it is read. One that still holds has a span that ends `never`.
template <typename T>
struct Sample {
    T value;
    TimeSpan span;
    EntryNumber entry = 0;
};

namespace detail {
class Channel;
}

/// The channels of one simulation. Each exists from the first use of its name. Tokens may outlive
/// this.
class Channels {
public:
    Channels() = default;
    Channels(const Channels&) = delete;
    Channels& operator=(const Channels&) = delete;

    /// The channels' names, in alphabetical order.
    std::vector<std::string> names() const;

private:
    friend class detail::Channel;

    std::map<std::string, std::shared_ptr<detail::Channel>, std::less<>> channels_;
};

}  // namespace liftbench::sim
