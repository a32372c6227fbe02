#include <algorithm>
#include <climits>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/log/candump_line.hpp>
#include <liftbench/can_db/host/log/text_log.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::size_t longest_line = 65536;

constexpr std::size_t most_lines_before_the_first = 1000;

/// The line without candump's colours, and with the spaces of a page or a mail as plain ones.
std::string undecorated(std::string_view line) {
    std::string plain;
    for (std::size_t at = line.find("\x1b["); at != std::string_view::npos;
         at = line.find("\x1b[")) {
        const std::size_t end = line.find_first_not_of("0123456789;", at + 2);
        if (end == std::string_view::npos || line[end] != 'm') break;
        plain += line.substr(0, at);
        line.remove_prefix(end + 1);
    }
    return plain_spaces(plain += line);
}

/// Whether a line that could not be read is more than a title or a note.
bool may_be_frame(std::string_view line, bool after_header) {
    const auto digits = std::ranges::count_if(line, [](char c) { return c >= '0' && c <= '9'; });
    return digits >= 3 && (after_header || line.front() < 'A' || is_candump_line(line));
}

bool is_decorated(std::string_view text) {
    return !is_ascii(text) || text.find('\x1b') != std::string_view::npos;
}

}  // namespace

TextLog::TextLog(std::unique_ptr<LogInput> input, LogOptions options, Warn warn)
    : input_{std::move(input)},
      options_{std::move(options)},
      warn_{std::move(warn)},
      decoder_{input_->start(), options_.encoding},
      asc_{options_.database} {}

bool TextLog::next(LogFrame& frame) {
    while (next_line()) {
        if (take_line(frame)) return true;
    }
    if (!is_log_ && !reports_.empty()) refuse();
    if (input_->cut_short()) {
        warn_({input_->name()}, "its gzip data is cut off");
        ++unread_;
    }
    return false;
}

bool TextLog::next_line() {
    line_too_long_ = false;
    std::size_t end = text_.find('\n', taken_);
    while (end == std::string::npos && !ended_) {
        text_.erase(0, std::exchange(taken_, 0));
        if (text_.size() > longest_line) {
            if (!is_log_) {
                reports_.emplace_back(number_ + 1, "this line is longer than any of a log");
                refuse();
            }
            line_too_long_ = true;
            text_.resize(1);
        }
        const std::size_t searched = text_.size();
        const std::string_view bytes = input_->take();
        ended_ = bytes.empty();
        decoder_.decode(bytes, ended_, text_);
        decorated_ = is_decorated(text_);
        if (options_.stamps == Stamps::unknown && !delta_times_.settled()) refuse_delta_times();
        end = text_.find('\n', searched);
    }
    line_ends_ = end != std::string::npos;
    if (!line_ends_ && (taken_ == text_.size() || input_->stopped())) return false;
    line_ = std::string_view{text_}.substr(taken_, end - taken_);
    taken_ += line_.size() + (line_ends_ ? 1 : 0);
    number_ += number_ < INT_MAX - 1 ? 1 : 0;
    return true;
}

bool TextLog::take_line(LogFrame& frame) {
    std::string plain;
    if (decorated_ && is_decorated(line_)) line_ = plain = undecorated(line_);
    const std::string_view line = trim(line_);
    if (line.empty() || line.starts_with("//") || line.starts_with('#')) return false;
    if (!any_frame_ && !format_) look_for_format(line);
    if (!format_ && line.starts_with(';')) return false;
    // With -e, candump explains an error frame in lines that begin with a tab.
    if (after_error_frame_ && !format_ && line_.starts_with('\t') && line.front() >= 'a' &&
        !is_candump_line(line))
        return false;

    LineKind kind = LineKind::no_frame;
    try {
        kind = parse_line(line, frame);
        if (!line_ends_) require_whole(kind, frame);
    } catch (const Unreadable& fault) {
        report_unreadable(line, fault.cause);
        return false;
    }
    release_reports();
    if (const std::string_view warning = format_ ? format_->take_warning() : ""; !warning.empty())
        report(std::string{warning});
    if (asc_.guessed_wrong()) {
        report(
            "this line is decimal, but those before it were read as hexadecimal; put the line "
            "\"base dec\" at the top");
    }
    if (kind == LineKind::no_frame) return false;
    frame.channel = channels_.keep(frame.channel, input_->name(), number_);
    any_frame_ = true;
    after_error_frame_ = frame.is_error();
    seen(frame.id) = {frame.id, frame.length};
    return true;
}

LineKind TextLog::parse_line(std::string_view line, LogFrame& frame) {
    if (line_too_long_ || line.size() > longest_line)
        throw Unreadable{fmt::format("it is longer than the limit of {} KiB", longest_line / 1024)};
    frame = blank_;
    if (line.starts_with("DROPCOUNT:")) {
        release_reports();
        report("candump says that it lost frames here");
        return LineKind::no_frame;
    }
    if (format_ && !line.starts_with('(')) return format_->read(line_, frame);
    const bool timed_as_asc = asc_.recognised() && to_log_time(Words{line}.peek());
    if (timed_as_asc || !is_candump_line(line)) return asc_.read(line, frame);
    const LineKind kind = read_candump_line(line, frame);
    if (frame.timed && options_.stamps == Stamps::deltas)
        frame.time = clock_ = within_log_times(clock_ + frame.time);
    return kind;
}

// What stands above a header is a title.
void TextLog::look_for_format(std::string_view line) {
    try {
        for (const auto lines_of : {trc_lines, busmaster_lines, canutils_lines, csv_lines}) {
            if (!format_) format_ = lines_of(line);
        }
    } catch (const Unreadable& fault) {
        throw InputError{{input_->name(), number_}, fault.cause};
    }
    if (!format_ || is_log_) return;
    reports_.clear();
    unread_ = 0;
    is_log_ = true;
}

// The lines that have just come are judged before any is read, so a file gives no wrong time.
void TextLog::refuse_delta_times() {
    const std::string_view lines =
        std::string_view{text_}.substr(0, ended_ ? text_.size() : text_.rfind('\n') + 1);
    if (!delta_times_.suspected_after(decorated_ ? undecorated(lines) : std::string{lines})) return;
    throw InputError{{input_->name(), number_ + 1},
                     "the times in this log do not advance. If candump printed them with -td, "
                     "give --delta-times; if they are right as they stand, give --absolute-times"};
}

void TextLog::report_unreadable(std::string_view line, const std::string& cause) {
    const bool cut = !line_ends_ && (is_log_ || line.starts_with('('));
    if (cut) release_reports();
    const bool garbled =
        line.find('\0') != std::string_view::npos || line.find("\uFFFD") != std::string_view::npos;
    unread_ += cut || may_be_frame(line, is_log_) ? 1 : 0;
    report(cut       ? fmt::format("the log is cut off in this line: {}", cause)
           : garbled ? "cannot read this line: it is not text in the encoding used; name that "
                       "with --encoding"
                     : fmt::format("cannot read this line: {}", cause));
}

/// A last line that has no end may be whole, or may have been cut where it still reads well.
void TextLog::require_whole(LineKind kind, const LogFrame& frame) {
    if (kind == LineKind::frame_lacking_digit) throw Unreadable{"its last byte has one digit"};
    if (kind == LineKind::frame_or_more_bytes) {
        const dbc::Message* message =
            options_.database ? options_.database(frame.channel).find(frame.id) : nullptr;
        const bool was_seen = seen(frame.id).id == frame.id;
        const std::size_t usual = was_seen ? seen(frame.id).length
                                  : message != nullptr && (message->fd || message->length <= 8)
                                      ? message->length
                                      : 0;
        if (frame.length < usual) {
            throw Unreadable{
                fmt::format("it has {} of this ID's {} bytes; if that is right, end "
                            "the line",
                            frame.length, usual)};
        }
        if (was_seen || message != nullptr || (!frame.fd && frame.length == 8)) return;
    } else if (kind != LineKind::frame_or_more_digits) {
        return;
    }
    report("this last line has no end, so its frame may be cut short");
}

void TextLog::report(const std::string& cause) {
    if (is_log_) return warn_({input_->name(), number_}, cause);
    reports_.emplace_back(number_, cause);
    if (reports_.size() > most_lines_before_the_first) refuse();
}

void TextLog::release_reports() {
    if (std::exchange(is_log_, true)) return;
    for (const auto& [line, cause] : std::exchange(reports_, {}))
        warn_({input_->name(), line}, cause);
}

void TextLog::refuse() const {
    throw InputError{{input_->name(), reports_.front().first},
                     reports_.front().second +
                         ". No line is a frame: give a recording, or a log of candump, ASC, BLF, "
                         "TRC, pcap or BUSMASTER, or a CSV file of frames with the header of "
                         "liftbench, SavvyCAN, CANedge or python-can"};
}

}  // namespace liftbench
