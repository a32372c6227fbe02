#pragma once

// What stands behind the tokens. It is no part of the library's interface.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <liftbench/plant/sim/channels/read_token.hpp>
#include <liftbench/plant/sim/channels/watcher.hpp>
#include <liftbench/plant/sim/channels/write_token.hpp>

namespace liftbench::sim::detail {

/// A token's hold on its state, which closes the state when it is let go. Whoever makes a callback
/// holds the state itself, so a callback can destroy its token.
template <typename State>
std::shared_ptr<State> handle(const std::shared_ptr<State>& state) {
    return {state.get(), [state](State*) { state->close(); }};
}

constexpr bool is_single(Arity arity) { return arity == Arity::one || arity == Arity::zero_or_one; }

struct Record {
    TimeSpan span;
    std::uint64_t order;  ///< among all writes to the channel
    std::shared_ptr<const void> value;
};

/// One reader's place in one entry.
struct Cursor {
    Reader* reader;
    std::shared_ptr<Entry> entry;
    bool in_order;
    std::uint64_t next;  ///< counts from the entry's first write
};

struct Entry : std::enable_shared_from_this<Entry> {
    std::uint64_t written() const { return forgotten + records.size(); }
    const Record& record(std::uint64_t index) const { return records[index - forgotten]; }
    const Record* at(const Query& query) const;

    void append(TimeSpan span, std::shared_ptr<const void> value);

    /// Forgets what no reader or reservation needs, but never the latest value.
    void prune();
    void close();

    std::shared_ptr<Channel> channel;
    EntryInfo info;
    bool sole = false;
    bool open = false;
    std::string refusal;  ///< why the entry never opened
    std::size_t reservations = 0;
    std::deque<Record> records;
    std::uint64_t forgotten = 0;
    std::vector<Cursor*> cursors;
};

class Reader : public std::enable_shared_from_this<Reader> {
public:
    /// Without a type the reader takes any entry, and the values must not be looked at.
    static std::shared_ptr<Reader> open(Channels& channels, std::string_view name,
                                        const DataType* type, const ReadOptions& options);
    void close();
    bool is_open() const { return open_; }
    bool valid() const;
    [[noreturn]] void refuse() const;

    void offer(const std::shared_ptr<Entry>& entry);
    void appended(Cursor& cursor);
    void entry_closed(Cursor& cursor);

    bool visible(const Query& query) const { return find(query).second != nullptr; }
    std::optional<Found> take(const Query& query);
    std::size_t discard(Time time);
    Found found(const Entry& entry, const Record& record) const;

    const std::map<EntryNumber, Cursor>& cursors() const { return cursors_; }
    Duration history() const { return options_.history; }

    std::function<void()> when_valid;
    std::function<void(const Found&)> on_write;
    Time needs_from = never;  ///< values from then on are kept, whatever the history

private:
    using Place = std::pair<Time, std::uint64_t>;

    bool matches(const Entry& entry) const;
    void seek();
    void queue(const Cursor& cursor);
    void advance(Cursor& cursor);
    void release(Cursor& cursor);
    std::pair<const Cursor*, const Record*> find(const Query& query) const;

    std::shared_ptr<Channel> channel_;
    const DataType* type_ = nullptr;
    ReadOptions options_;
    std::map<EntryNumber, Cursor> cursors_;
    std::map<Place, EntryNumber> unread_;  // each entry's oldest unread value
    std::size_t timed_ = 0;                // cursors that are not in order
    bool open_ = true;
    /// The reader has read a removed entry to its end, and has not yet been told so.
    bool draining_ = false;
};

struct Watch : std::enable_shared_from_this<Watch> {
    std::optional<EntryChange> pop();
    void deliver();
    void close();

    std::shared_ptr<Channel> channel;
    ChannelWatcher::Callback callback;
    std::deque<EntryChange> changes;
};

class Channel {
public:
    /// Throws WrongType.
    static std::shared_ptr<Channel> named(Channels& channels, std::string_view name,
                                          const DataType* type);

    void add(const std::shared_ptr<Entry>& entry);
    void remove(Entry& entry);

    std::string name;
    std::uint64_t writes = 0;
    std::map<EntryNumber, Entry*> entries;
    std::vector<Reader*> readers;
    std::vector<Watch*> watches;

private:
    /// Queues the change for every watcher before any is called, so that each hears all in order.
    std::vector<std::shared_ptr<Watch>> announce(const EntryChange& change);

    const DataType* type_ = nullptr;
    EntryNumber next_number_ = 0;
};

}  // namespace liftbench::sim::detail
