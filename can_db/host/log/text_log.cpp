#include <algorithm>
#include <climits>
#include <utility>

#include <fmt/format.h>

#include <liftbench/can_db/host/log/candump_line.hpp>
#include <liftbench/can_db/host/log/log_reader.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

constexpr std::size_t longest_line = 65536;
constexpr std::size_t most_channels = 256;
constexpr std::size_t most_lines_before_the_first = 1000;

void refuse_other_formats(const LogInput& input) {
    constexpr std::string_view by_python =
        "convert it with `python3 -m can.logconvert FILE out.log`";
    constexpr std::string_view captured = "capture with `candump -l`, or convert it to such a log";
    constexpr auto formats = std::to_array<std::array<std::string_view, 3>>({
        {"LOGG", "a Vector BLF file", by_python},
        {"MDF     ", "an MDF file", by_python},
        {";$FILEVE", "a PEAK TRC file", by_python},
        {"timestamp,arbitration_id", "a CSV file of python-can", by_python},
        {"Time Stamp,ID,", "a CSV file of SavvyCAN", "save it there as a candump or ASC log"},
        {"\n\r\r\n", "a pcapng file", captured},
        {"\xd4\xc3\xb2\xa1", "a pcap file", captured},
        {"PK\x03\x04", "a ZIP archive", "unpack it"},
    });
    for (const auto& [signature, name, fix] : formats) {
        if (input.start().starts_with(signature))
            throw InputError{{input.name()}, fmt::format("this is {}; {}", name, fix)};
    }
}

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

bool is_decorated(std::string_view text) {
    return !is_ascii(text) || text.find('\x1b') != std::string_view::npos;
}

}  // namespace

LogReader::LogReader(std::unique_ptr<LogInput> input, LogOptions options, Warn warn)
    : input_{std::move(input)},
      options_{std::move(options)},
      warn_{std::move(warn)},
      decoder_{input_->start(), options_.encoding},
      asc_{options_.database} {
    refuse_other_formats(*input_);
}

bool LogReader::next(LogFrame& frame) {
    while (next_line()) {
        if (take_line(frame)) return true;
    }
    if (!is_log_ && !reports_.empty()) refuse();
    if (input_->cut_short()) warn_({input_->name()}, "its gzip data is cut off");
    return false;
}

bool LogReader::next_line() {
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
        end = text_.find('\n', searched);
    }
    line_ends_ = end != std::string::npos;
    if (!line_ends_ && (taken_ == text_.size() || input_->stopped())) return false;
    line_ = std::string_view{text_}.substr(taken_, end - taken_);
    taken_ += line_.size() + (line_ends_ ? 1 : 0);
    number_ += number_ < INT_MAX - 1 ? 1 : 0;
    return true;
}

bool LogReader::take_line(LogFrame& frame) {
    std::string plain;
    if (decorated_ && is_decorated(line_)) line_ = plain = undecorated(line_);
    const std::string_view line = trim(line_);
    if (line.empty() || line.starts_with("//") || line.starts_with('#') || line.starts_with(';'))
        return false;
    // With -e, candump explains an error frame in lines that begin with a tab.
    if (after_error_frame_ && line_.starts_with('\t') && line.front() >= 'a' &&
        !is_candump_line(line))
        return false;

    LineKind kind = LineKind::no_frame;
    try {
        kind = parse_line(line, frame);
        if (!line_ends_) require_whole(kind, frame);
    } catch (const Unreadable& fault) {
        const bool cut = !line_ends_ && (is_log_ || line.starts_with('('));
        if (cut) release_reports();
        const bool garbled = line.find('\0') != std::string_view::npos ||
                             line.find("\uFFFD") != std::string_view::npos;
        report(cut       ? fmt::format("the log is cut off in this line: {}", fault.cause)
               : garbled ? "cannot read this line: it is not text in the encoding used; name that "
                           "with --encoding"
                         : fmt::format("cannot read this line: {}", fault.cause));
        return false;
    }
    release_reports();
    if (asc_.guessed_wrong()) {
        report(
            "this line is decimal, but those before it were read as hexadecimal; put the line "
            "\"base dec\" at the top");
    }
    if (kind == LineKind::no_frame) return false;
    frame.channel = keep_channel(frame.channel);
    after_error_frame_ = frame.is_error();
    seen(frame.id) = {frame.id, frame.length};
    return true;
}

LineKind LogReader::parse_line(std::string_view line, LogFrame& frame) {
    if (line_too_long_ || line.size() > longest_line)
        throw Unreadable{fmt::format("it is longer than the limit of {} KiB", longest_line / 1024)};
    frame = blank_;
    if (line.starts_with("DROPCOUNT:")) {
        release_reports();
        report("candump says that it lost frames here");
        return LineKind::no_frame;
    }
    const bool timed_as_asc = asc_.recognised() && to_log_time(Words{line}.peek());
    if (timed_as_asc || !is_candump_line(line)) return asc_.read(line, frame);
    const LineKind kind = read_candump_line(line, frame);
    if (frame.timed) follow_clock(frame);
    return kind;
}

void LogReader::follow_clock(LogFrame& frame) {
    if (options_.delta_times) {
        frame.time = std::min(clock_ + frame.time, latest_log_time);
    } else if (frame.time < clock_ / 2 && clock_ < 1000s && !std::exchange(told_of_clock_, true)) {
        report("time goes back here; if candump printed this with -td, give --delta-times");
    }
    clock_ = frame.time;
}

/// A last line that has no end may be whole, or may have been cut where it still reads well.
void LogReader::require_whole(LineKind kind, const LogFrame& frame) {
    if (kind == LineKind::frame_lacking_digit) throw Unreadable{"its last byte has one digit"};
    if (kind == LineKind::frame_or_more_bytes) {
        const dbc::Message* message =
            options_.database != nullptr ? options_.database->find(frame.id) : nullptr;
        const bool was_seen = seen(frame.id).id == frame.id;
        const std::size_t usual = was_seen             ? seen(frame.id).length
                                  : message != nullptr ? message->length
                                                       : 0;
        if (frame.length < usual) {
            throw Unreadable{
                fmt::format("it has {} of this ID's {} bytes; if that is right, end "
                            "the line",
                            frame.length, usual)};
        }
        if (was_seen || message != nullptr) return;
    } else if (kind != LineKind::frame_or_more_digits) {
        return;
    }
    report("this last line has no end, so its frame may be cut short");
}

std::string_view LogReader::keep_channel(std::string_view name) {
    if (name == channel_) return channel_;
    auto found = channels_.find(name);
    if (found == channels_.end()) found = channels_.insert(printable(name.substr(0, 64))).first;
    if (channels_.size() > most_channels) {
        throw InputError{{input_->name(), number_},
                         fmt::format("this log has more than {} channels", most_channels)};
    }
    return channel_ = *found;
}

void LogReader::report(const std::string& cause) {
    if (is_log_) return warn_({input_->name(), number_}, cause);
    reports_.emplace_back(number_, cause);
    if (reports_.size() > most_lines_before_the_first) refuse();
}

void LogReader::release_reports() {
    if (std::exchange(is_log_, true)) return;
    for (const auto& [line, cause] : std::exchange(reports_, {}))
        warn_({input_->name(), line}, cause);
}

void LogReader::refuse() const {
    throw InputError{{input_->name(), reports_.front().first},
                     reports_.front().second +
                         ". No line is a frame: give a candump or ASC log, or a recording"};
}

}  // namespace liftbench
