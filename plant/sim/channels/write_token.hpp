#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::sim {

/// A write that leaves a gap in a stream, overlaps, or goes back in time. It changes nothing.
class BadTime : public ChannelError {
public:
    using ChannelError::ChannelError;
};

struct WriteOptions {
    std::string label{};  ///< need not be unique
    Timing timing = Timing::stream;

    /// `one` and `zero_or_one` want the channel to themselves. A token that would break its own
    /// arity, or that of an entry which is there, never turns valid.
    Arity arity = Arity::one;
    Packing packing = Packing::full;
    Transport transport = Transport::regular;

    /// While the token lives, the entry keeps all its values until this many Reading::reserved
    /// tokens have come.
    std::size_t reservations = 0;
};

namespace detail {
struct Entry;
}

/// What write tokens of every type share. Its entry is in the channel for as long as it lives.
class WriteTokenBase {
public:
    WriteTokenBase(WriteTokenBase&&) noexcept = default;
    WriteTokenBase& operator=(WriteTokenBase&&) noexcept = default;

    bool valid() const;

    /// A write token's validity is settled when it is made, so this calls at once or never.
    void when_valid(const std::function<void()>& callback) const;

    /// Throws InvalidToken.
    EntryNumber entry() const;

protected:
    WriteTokenBase(Channels& channels, std::string_view name, const DataType& type,
                   const WriteOptions& options);

    void put(Time time, std::shared_ptr<const void> value);
    void put(TimeSpan span, std::shared_ptr<const void> value);

private:
    detail::Entry& checked() const;

    std::shared_ptr<detail::Entry> entry_;
};

/// Writes one entry. A write allocates once, and takes time in proportion to the entry's readers.
/// It throws InvalidToken or BadTime.
template <typename T>
class WriteToken : public WriteTokenBase {
public:
    /// Throws WrongType.
    WriteToken(Channels& channels, std::string_view name, const WriteOptions& options = {})
        : WriteTokenBase{channels, name, data_type<T>(), options} {}

    /// An event; or in a stream, a value that holds from `time` until the next write.
    void write(Time time, T value) { put(time, std::make_shared<T>(std::move(value))); }

    /// A stream's value for a span, which must start where the one before ends.
    void write(TimeSpan span, T value) { put(span, std::make_shared<T>(std::move(value))); }
};

}  // namespace liftbench::sim
