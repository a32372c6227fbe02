#pragma once

#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <liftbench/can_db/host/dbc/database.hpp>
#include <liftbench/can_db/host/log/asc_lines.hpp>
#include <liftbench/can_db/host/log/log_input.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench {

struct LogOptions {
    std::string encoding = "UTF-8";

    /// candump's stamps count from the frame before, as its `-td` prints them.
    bool delta_times = false;

    /// If not null, gives the IDs of names in an ASC log, and tells a last line that is cut off.
    const dbc::Database* database = nullptr;
};

/// Reads candump's log or screen output, or an ASC log, a line at a time. It warns of each line
/// that it cannot read, and throws InputError if the input is no log at all.
class LogReader final : public FrameSource {
public:
    LogReader(std::unique_ptr<LogInput> input, LogOptions options, Warn warn);

    bool next(LogFrame& frame) override;
    std::optional<Time> origin() const override { return asc_.origin(); }

private:
    struct Seen {
        FrameId id;
        std::uint8_t length = 0;
    };

    bool next_line();
    bool take_line(LogFrame& frame);
    LineKind parse_line(std::string_view line, LogFrame& frame);
    void follow_clock(LogFrame& frame);
    void require_whole(LineKind kind, const LogFrame& frame);
    std::string_view keep_channel(std::string_view name);
    Seen& seen(FrameId id) { return seen_[id.raw() * 0x9E3779B1U >> 20]; }
    void report(const std::string& cause);
    void release_reports();
    [[noreturn]] void refuse() const;

    std::unique_ptr<LogInput> input_;
    LogOptions options_;
    Warn warn_;
    TextDecoder decoder_;
    AscLines asc_;
    LogFrame blank_;  // copying this is much faster than clearing a frame with `rep stos`

    std::string text_;
    std::size_t taken_ = 0;
    bool ended_ = false;
    bool decorated_ = false;  // `text_` has more than plain ASCII
    std::string_view line_;
    bool line_ends_ = true;
    bool line_too_long_ = false;
    int number_ = 0;

    bool is_log_ = false;
    std::vector<std::pair<int, std::string>> reports_;  // held until the input is known to be a log
    bool after_error_frame_ = false;
    bool told_of_clock_ = false;
    Time clock_{0};
    std::set<std::string, std::less<>> channels_;
    std::string_view channel_;
    std::array<Seen, 4096> seen_{};  // by a hash of the ID
};

}  // namespace liftbench
