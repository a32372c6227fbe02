#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

#include "commands.hpp"

namespace liftbench::cli {

/// One node of a DBC file, with the messages as a bench would see them.
struct DbcNode {
    std::string name;
    std::vector<MessageInfo> sent;
    std::vector<MessageInfo> received;
    std::vector<MessageInfo> unheard;  ///< the rest of the file's messages
    std::optional<std::uint32_t> bitrate;
    std::uint32_t data_bitrate = 0;  ///< 0 if the file gives none

    /// Every message of the file.
    std::vector<const MessageInfo*> all() const;
    bool has_fd() const;
};

/// Prints the file's warnings. Throws UserError for a bad file, or an unknown node or message.
DbcNode read_dbc_node(const DbcNodeOptions& options);

}  // namespace liftbench::cli
