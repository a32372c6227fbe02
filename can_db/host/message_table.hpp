#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <liftbench/can_db/core/catalogue.hpp>

namespace liftbench {

/// A node as the messages' description needs it.
struct NodeIdentity {
    std::string name;
    int number = 0;
    std::vector<ControllerId> controllers;
};

/// One instance of a message, on the network or on a wire.
struct MessageInfo {
    FrameId id;
    const MessageType* type = nullptr;
    Duration period{};                ///< on the network; may be `on_events` or `never`
    std::optional<std::size_t> node;  ///< which node sends it or has its wire

    bool periodic() const { return period != on_events && period != never; }
};

/// The messages that exist in one building with one set of nodes, in order of ID.
class MessageSet {
public:
    MessageSet(const Layout& layout, std::span<const NodeIdentity> nodes,
               std::span<const DeclaredPeriod> declared = {});

    std::span<const MessageInfo> all() const { return messages_; }
    std::span<const MessageInfo> network() const { return all().first(network_count_); }
    std::span<const MessageInfo> wires() const { return all().subspan(network_count_); }

    /// In constant time. Null for an ID that this building does not have.
    const MessageInfo* find(FrameId id) const {
        const std::uint32_t offset = id.raw() - FrameId::extended(0).raw();
        if (offset >= rows_.size() || rows_[offset] == no_row) return nullptr;
        return &messages_[rows_[offset]];
    }

    /// The same, for frames on the bus, where a wire's ID means nothing.
    const MessageInfo* find_on_network(FrameId id) const {
        return is_wire(id) ? nullptr : find(id);
    }

    /// A dense index, below `all().size()`.
    std::size_t row(const MessageInfo& message) const {
        return static_cast<std::size_t>(&message - messages_.data());
    }

    /// The worst-case response time of each network message, by row; nothing if it has no bound.
    /// A message that is also sent on change counts one change a period, and one that a
    /// controller sends on events only counts one event in each period of the catalogue.
    std::vector<std::optional<Duration>> response_times(std::uint32_t bitrate) const;

private:
    static constexpr std::uint16_t no_row = UINT16_MAX;

    std::vector<MessageInfo> messages_;
    std::size_t network_count_ = 0;
    std::vector<std::uint16_t> rows_;
};

}  // namespace liftbench
