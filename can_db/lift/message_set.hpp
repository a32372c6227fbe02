#pragma once

// The lift's catalogue as a message set.

#include <optional>
#include <span>
#include <vector>

#include <liftbench/can_db/core/catalogue.hpp>
#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench {

/// What decides which of the lift's messages are a node's.
struct LiftNode {
    int number = 0;
    std::vector<ControllerId> controllers;
};

/// The messages that exist in one building with one set of nodes, in order of ID.
MessageSet lift_messages(const Layout& layout, std::span<const LiftNode> nodes,
                         std::span<const DeclaredPeriod> declared = {});

/// What the catalogue says of an ID, whatever the building. Nothing if the ID is not the lift's.
std::optional<MessageInfo> catalogue_message(FrameId id);

/// A field of the catalogue as a signal, in a building of `floors`.
dbc::Signal signal_of(const Field& field, int floors);

}  // namespace liftbench
