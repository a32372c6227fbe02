#pragma once

// Frames as lines of text, by the LAWICEL protocol: `T00010A00101` and a carriage return.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <liftbench/can_db/core/frame.hpp>

namespace liftbench {

class SlcanText {
public:
    explicit SlcanText(const Frame& frame);

    /// The line, with its carriage return.
    std::string_view view() const { return {text_.data(), size_}; }

private:
    std::array<char, 27> text_{};
    std::size_t size_ = 0;
};

/// Parses a line, given without its end. Nothing if it is not a frame. A time stamp may follow the
/// data.
std::optional<Frame> parse_slcan(std::string_view line);

/// Cuts a stream into lines. They end in CR, LF or both, and BEL is a line by itself.
template <std::size_t Longest>
class LineSplitter {
public:
    /// The line that this byte ends, if any, valid until the next call. A line longer than
    /// `Longest` comes in pieces.
    std::optional<std::string_view> feed(char byte) {
        if (byte == '\a') return "\a";
        const bool end = byte == '\r' || byte == '\n';
        if (!end) line_[size_++] = byte;
        if (size_ == 0 || (!end && size_ < Longest)) return std::nullopt;
        const std::string_view line{line_.data(), size_};
        size_ = 0;
        return line;
    }

private:
    std::array<char, Longest> line_{};
    std::size_t size_ = 0;
};

}  // namespace liftbench
