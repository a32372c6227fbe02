#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench {

/// A DBC of the network and the wires. `nodes` are the names of the messages' nodes, by place.
std::string write_dbc(const MessageSet& messages, const std::vector<std::string>& nodes,
                      std::uint32_t bitrate);

}  // namespace liftbench
