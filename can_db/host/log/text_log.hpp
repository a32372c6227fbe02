#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include <liftbench/can_db/host/log/asc_lines.hpp>
#include <liftbench/can_db/host/log/channel_names.hpp>
#include <liftbench/can_db/host/log/delta_times.hpp>
#include <liftbench/can_db/host/log/log_input.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/support/text_decoder.hpp>
#include <liftbench/can_db/support/warn.hpp>

namespace liftbench {

/// Reads a log of any text format, a line at a time. It warns of each line that it cannot read, and
/// throws InputError if the input is no log at all.
class TextLog final : public FrameSource {
public:
    TextLog(std::unique_ptr<LogInput> input, LogOptions options, Warn warn);

    bool next(LogFrame& frame) override;
    std::optional<Time> origin() const override {
        return format_ ? format_->origin() : asc_.origin();
    }
    std::uint64_t unread() const override { return unread_; }

private:
    struct Seen {
        FrameId id;
        std::uint8_t length = 0;
    };

    bool next_line();
    bool take_line(LogFrame& frame);
    LineKind parse_line(std::string_view line, LogFrame& frame);
    void look_for_format(std::string_view line);
    void refuse_delta_times();
    void report_unreadable(std::string_view line, const std::string& cause);
    void require_whole(LineKind kind, const LogFrame& frame);

    Seen& seen(FrameId id) { return seen_[id.raw() * 0x9E3779B1U >> 20]; }
    void report(const std::string& cause);
    void release_reports();
    [[noreturn]] void refuse() const;

    std::unique_ptr<LogInput> input_;
    LogOptions options_;
    Warn warn_;
    TextDecoder decoder_;
    AscLines asc_;
    std::unique_ptr<LogLines> format_;  // null for candump and ASC, which need no header
    DeltaTimes delta_times_;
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
    bool any_frame_ = false;
    std::uint64_t unread_ = 0;
    Time clock_{0};
    ChannelNames channels_;
    std::array<Seen, 4096> seen_{};  // by a hash of the ID
};

}  // namespace liftbench
