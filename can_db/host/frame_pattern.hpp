#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <liftbench/can_db/core/bus_frame.hpp>
#include <liftbench/can_db/support/error.hpp>

namespace liftbench {

/// Frames as `cansend` writes them, with `?` for any digit and a last `*` for any rest:
/// `7E1#FF??10*`. One `#` fits classic and FD frames alike, and `##` only FD frames.
class FramePattern {
public:
    /// Without `bus`, the pattern fits frames on every bus. Throws InputError.
    FramePattern(std::string_view text, std::optional<BusIndex> bus, const Location& where);

    /// Fits every data frame of this ID.
    explicit FramePattern(BusId id);

    bool fits(const BusFrame& frame) const;
    bool fits_id(const BusFrame& frame) const;

    /// Whether only an FD frame can fit.
    bool needs_fd() const { return flags_ || data_.size() > 16; }

    /// The pattern for every data frame of the same IDs.
    FramePattern of_id() const;

    bool operator==(const FramePattern&) const = default;

private:
    std::optional<BusIndex> bus_;
    bool extended_ = false;
    std::uint32_t number_ = 0;
    std::uint32_t number_mask_ = 0;
    std::optional<char> flags_;  // the digit after `##`
    std::string data_;           // digits in lower case and `?`, or `r` and perhaps a length
    bool open_ended_ = false;
};

}  // namespace liftbench
