#pragma once

// A bench's map, as the header of a recording holds it.

#include <liftbench/can_db/host/message_set.hpp>

namespace liftbench::recording {
class Header;
}

namespace liftbench::bench::recorded {

void store_map(const MessageSet& messages, recording::Header& header);

/// Joins the plant's messages and the user's frames by the header's map. Throws DamagedRecord.
MessageSet restore_map(const recording::Header& header, const MessageSet& plant,
                       const MessageSet& frames);

}  // namespace liftbench::bench::recorded
