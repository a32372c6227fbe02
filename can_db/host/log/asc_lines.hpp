#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include <liftbench/can_db/host/log/log_line.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>

namespace liftbench {

/// Reads the lines of a Vector ASC log in order. Without a header, times count from the start, and
/// numbers are hexadecimal until a line can only be decimal.
class AscLines {
public:
    /// `names` serves logs that have a message's name in place of its ID. It may be empty.
    explicit AscLines(DatabaseOf names) : names_{std::move(names)} {}

    /// Reads one line. The frame's channel then points into `line`. Throws Unreadable.
    LineKind read(std::string_view line, LogFrame& frame);

    /// Whether some line so far could only be from an ASC log.
    bool recognised() const { return recognised_; }

    /// True once, after a line has shown that frames before it were read in the wrong base.
    bool guessed_wrong() { return std::exchange(guessed_wrong_, false); }

    std::optional<Time> origin() const { return origin_; }

private:
    void read_header(Words words);
    LineKind read_event(Words words, LogFrame& frame);
    LineKind read_classic(Words words, LogFrame& frame);
    LineKind read_fd(Words words, LogFrame& frame);
    int base_of_fd(std::string_view id, Words bytes, std::size_t length);
    FrameId read_id(std::string_view word, int base, Words trailer, std::string_view channel) const;

    DatabaseOf names_;
    int base_ = 16;
    int fd_base_ = 16;
    bool base_known_ = false;
    bool any_frame_ = false;
    bool guessed_wrong_ = false;
    bool relative_ = false;
    bool recognised_ = false;
    Time time_{0};
    std::optional<Time> origin_;
    std::optional<Time> block_date_;
};

}  // namespace liftbench
