#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include <liftbench/plant/sim/channels/channels.hpp>

namespace liftbench::sim {

struct EntryChange {
    EntryInfo entry;
    bool added = true;  ///< false if it was removed
};

namespace detail {
struct Watch;
}

/// Learns of each entry that comes to a channel or goes, in order, beginning with those that are
/// there.
class ChannelWatcher {
public:
    using Callback = std::function<void(const EntryChange&)>;

    /// Without a callback, changes are kept until they are polled.
    ChannelWatcher(Channels& channels, std::string_view name, Callback callback = {});
    ChannelWatcher(ChannelWatcher&&) noexcept = default;
    ChannelWatcher& operator=(ChannelWatcher&&) noexcept = default;

    std::optional<EntryChange> poll();

private:
    std::shared_ptr<detail::Watch> watch_;
};

}  // namespace liftbench::sim
