#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <liftbench/can_db/host/message_table.hpp>

namespace liftbench {

/// The network and wire messages of a building as a DBC file, in plain ASCII.
std::string write_dbc(const Layout& layout, std::span<const NodeIdentity> nodes,
                      const MessageSet& messages, std::uint32_t bitrate);

}  // namespace liftbench
