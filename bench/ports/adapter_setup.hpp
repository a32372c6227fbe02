#pragma once

// Gets a SocketCAN adapter ready for a bus. Each call throws UserError with the cause and the fix.

#include <optional>
#include <string>

#include <liftbench/bench/ports/can_driver.hpp>

namespace liftbench::bench {

/// What `set_up_adapter` would mend first, such as "is listen-only". Nothing if all is well.
std::optional<std::string> adapter_shortfall(const CanDriver& driver, BitRates rates);

/// Starts an adapter afresh, unless it has no shortfall: with these bit rates, in the ordinary
/// mode, and with no error counts. A data bit rate turns CAN FD on. A driver that can restart
/// after bus-off is told to.
void set_up_adapter(CanDriver& driver, BitRates rates);

/// Sets up an adapter that is down. One that is up may be on a live bus, so it keeps its settings,
/// and is refused if they do not suit.
void join_adapter(CanDriver& driver, BitRates rates);

/// Describes the adapter's bit rates, and what it does after bus-off.
std::string describe_settings(const CanDriver& driver);

}  // namespace liftbench::bench
