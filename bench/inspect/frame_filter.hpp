#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/log_frame.hpp>

namespace liftbench::bench {

/// A pattern that fits no message's name may be an ID in hexadecimal.
std::optional<std::uint32_t> id_number(std::string_view pattern);

/// Passes the messages that the user has named, or all if none is named. Optionally passes only the
/// frames that change something.
class FrameFilter {
public:
    /// In `only`, `error` stands for the error frames. Throws UserError for a pattern that can
    /// select nothing.
    FrameFilter(const dbc::Database& database, const std::vector<std::string>& only, bool changes);

    /// `message` is the frame's message, or null.
    bool passes(const LogFrame& frame, const dbc::Message* message);

private:
    /// Channel, ID, and the value of the outermost multiplexer.
    using Key = std::tuple<const char*, std::uint32_t, std::uint64_t>;

    bool is_change(const LogFrame& frame, const dbc::Message* message);

    bool all_;
    bool changes_;
    bool errors_ = false;
    std::unordered_set<const dbc::Message*> messages_;
    std::unordered_set<std::uint32_t> numbers_;
    std::map<Key, std::vector<std::uint8_t>> latest_;
};

}  // namespace liftbench::bench
