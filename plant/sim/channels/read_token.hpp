#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::sim {

enum class Reading : std::uint8_t {
    /// `at_time` for a stream, and `in_order` for events.
    to_suit,

    /// Each value once, oldest first, from a stream's latest value or the next event. What is
    /// unread is kept without limit, even after its entry has gone: read it or discard it.
    in_order,

    /// The value at the time that is asked for. Of events at that instant, the last.
    at_time,

    /// `in_order` from the entry's first value. It takes a reservation, and needs one to be left.
    reserved,
};

struct ReadOptions {
    /// The token takes entries that are readable as its type and match whichever of `entry`,
    /// `label` and `timing` are set.
    std::optional<EntryNumber> entry{};
    std::optional<std::string> label{};
    std::optional<Timing> timing{};

    /// `one` and `zero_or_one` take the oldest matching entry, and the next when that has gone.
    /// `one` and `one_or_more` are valid only while they have an entry.
    Arity arity = Arity::one;
    Reading reading = Reading::to_suit;

    /// For reading at a time: values are kept this far back from the start of the latest.
    Duration history = std::chrono::milliseconds{200};
};

struct Query {
    /// When reading in order, nothing that starts later than this is read. When reading at a time,
    /// `never` asks for the latest value.
    Time time = never;

    /// The one entry to read. Without it, the entries that are read in order are merged: earliest
    /// first, and then as written. When those have nothing left, the other entries give the newest
    /// of their values at the time.
    std::optional<EntryNumber> entry{};

    /// When reading at a time: if there is no value then, the latest before will do.
    bool or_earlier = false;
};

namespace detail {
class Reader;

struct Found {
    std::shared_ptr<const void> value;
    TimeSpan span;
    EntryNumber entry = 0;

    template <typename T>
    Sample<T> as() const {
        return {*static_cast<const T*>(value.get()), span, entry};
    }
};
}  // namespace detail

/// What read tokens of every type share. Its calls throw InvalidToken, except `valid` and
/// `when_valid`.
class ReadTokenBase {
public:
    ReadTokenBase(ReadTokenBase&&) noexcept = default;
    ReadTokenBase& operator=(ReadTokenBase&&) noexcept = default;

    /// Whether the token can be read. When its last entry goes with values unread, it stays valid
    /// until a read finds no more.
    bool valid() const;

    /// Calls `callback` at once if the token is valid, and each time that it becomes valid.
    void when_valid(const std::function<void()>& callback);

    /// The entries that the token reads, by number.
    std::vector<EntryInfo> entries() const;

    /// Whether the same read would give a value.
    bool visible(const Query& query) const;
    bool visible(Time time = never) const { return visible(Query{time}); }

    /// Passes over what is unread up to and including `time`, and says how many values that was.
    std::size_t discard(Time time = never);

protected:
    ReadTokenBase(Channels& channels, std::string_view name, const DataType& type,
                  const ReadOptions& options);

    std::optional<detail::Found> take(const Query& query);

private:
    detail::Reader& checked() const;

    std::shared_ptr<detail::Reader> reader_;
};

/// Reads entries of type T, or the T part of types that name it as a base. A read takes
/// logarithmic time, for each entry if it is at a time and names none.
template <typename T>
class ReadToken : public ReadTokenBase {
public:
    /// Throws WrongType, or ChannelError for a negative history.
    ReadToken(Channels& channels, std::string_view name, const ReadOptions& options = {})
        : ReadTokenBase{channels, name, data_type<T>(), options} {}

    /// Reads a value. Nothing if it is not written yet or no longer kept. Throws InvalidToken.
    std::optional<Sample<T>> read(const Query& query) {
        const std::optional<detail::Found> found = take(query);
        if (!found) return std::nullopt;
        return found->as<T>();
    }
    std::optional<Sample<T>> read(Time time = never) { return read(Query{time}); }
};

}  // namespace liftbench::sim
