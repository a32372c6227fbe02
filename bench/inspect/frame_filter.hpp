#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_set>
#include <vector>

#include <liftbench/can_db/host/dbc/decode.hpp>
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
    FrameFilter(const std::vector<const dbc::Database*>& databases,
                const std::vector<std::string>& only, bool changes);

    /// Whether the user has named this ID or message, or none at all. `message` may be null.
    bool names(FrameId id, const dbc::Message* message) const {
        return all_ || (id.valid() ? messages_.contains(message) || numbers_.contains(id.number())
                                   : errors_);
    }

    /// `data` is the frame's bytes, or those of the transfer of which it is the head.
    bool passes(const LogFrame& frame, dbc::Bytes data, const dbc::Message* message) {
        return names(frame.id, message) &&
               (!changes_ || frame.is_error() || is_change(frame, data, message));
    }

private:
    /// Channel, ID, and the value of the outermost multiplexer.
    using Key = std::tuple<const char*, std::uint32_t, std::uint64_t>;

    bool is_change(const LogFrame& frame, dbc::Bytes data, const dbc::Message* message);

    bool all_;
    bool changes_;
    bool errors_ = false;
    std::unordered_set<const dbc::Message*> messages_;
    std::unordered_set<std::uint32_t> numbers_;
    std::map<Key, std::vector<std::uint8_t>> latest_;
};

}  // namespace liftbench::bench
