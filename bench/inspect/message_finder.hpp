#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <liftbench/bench/inspect/known_bus.hpp>

namespace liftbench::bench {

/// Finds each frame's message in its channel's database, and says why one that nearly fits is not
/// taken.
class MessageFinder {
public:
    using Tell = std::function<void(const std::string&)>;

    MessageFinder(const KnownBuses& buses, Tell tell) : buses_{buses}, tell_{std::move(tell)} {}

    /// `channel` must outlive this object.
    const KnownBus& bus_of(std::string_view channel) {
        if (bus_ == nullptr || channel.data() != channel_.data())
            bus_ = &buses_.of(channel_ = channel);
        return *bus_;
    }

    /// Null if the ID is no message's.
    const dbc::Message* find(std::string_view channel, FrameId id) {
        const KnownBus& bus = bus_of(channel);
        const dbc::Message* exact = bus.database.find_exact(id);
        return exact != nullptr || !id.is_extended() || !bus.from_files ? exact : find_fit(bus, id);
    }

    /// Says once that `--j1939` would decode this ID, if that is so.
    void suggest_j1939(std::string_view channel, FrameId id);

private:
    const dbc::Message* find_fit(const KnownBus& bus, FrameId id);

    const KnownBuses& buses_;
    Tell tell_;
    std::string_view channel_;
    const KnownBus* bus_ = nullptr;
    std::map<std::pair<const KnownBus*, std::uint32_t>, const dbc::Message*> fits_;
    int ties_told_ = 0;
    bool j1939_suggested_ = false;
};

}  // namespace liftbench::bench
