#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_input.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench {

using DatabaseOf = std::function<const dbc::Database&(std::string_view channel)>;

/// What candump's stamps count from. Its `-td` and `-tz` print them alike.
enum class Stamps : std::uint8_t {
    unknown,  ///< absolute, unless they look like deltas, in which case the log is refused
    absolute,
    deltas,
};

struct LogOptions {
    std::string encoding = "UTF-8";
    Stamps stamps = Stamps::unknown;

    /// If not empty, gives the IDs of names in an ASC log, and tells a last line that is cut off.
    DatabaseOf database;
};

/// The frames of a log, whose format is known by its content. The source warns of each part that it
/// cannot read. It, or this function, throws InputError if the input is damaged or is no log.
std::unique_ptr<FrameSource> read_log(std::unique_ptr<LogInput> input, LogOptions options,
                                      Warn warn);

}  // namespace liftbench
