// The forms are those that candump.c and lib.c of can-utils print.

#include <algorithm>

#include <linux/can.h>

#include <liftbench/can_db/host/log/candump_line.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

bool has_hash(std::string_view word) { return word.find('#') != std::string_view::npos; }

bool is_length(std::string_view word) {
    return word.size() >= 3 && ((word.front() == '[' && word.back() == ']') ||
                                (word.front() == '{' && word.back() == '}'));
}

FrameId candump_id(std::string_view word) {
    constexpr std::string_view what = "an ID of 3 or 8 hexadecimal digits";
    if (word.size() > 8) refuse_word(word, what);
    const std::uint32_t number = number_up_to(word, 16, CAN_ERR_FLAG | CAN_ERR_MASK, what);
    if ((number & CAN_ERR_FLAG) != 0) return FrameId::from_raw(number);
    if (word.size() > 4 || (word.size() == 4 && number > CAN_SFF_MASK))
        return FrameId::extended(number);
    if (number > CAN_SFF_MASK) refuse_word(word, "an ID up to 7FF, or one of 8 digits");
    return FrameId::standard(number);
}

std::uint8_t candump_byte(std::string_view word) {
    constexpr std::string_view what = "a byte of two hexadecimal digits";
    if (word.size() == 2) return static_cast<std::uint8_t>(number_up_to(word, 16, 0xFF, what));
    if (word.size() != 8) refuse_word(word, what);
    return static_cast<std::uint8_t>(number_up_to(word, 2, 0xFF, what));  // by -i
}

void make_remote(LogFrame& frame) {
    if (frame.is_error() || frame.fd) throw Unreadable{"no error or FD frame is a remote request"};
    frame.id = frame.id.as_remote();
}

/// What follows a frame is passed over, so it must not be more of it, or another.
void check_trailer(Words words) {
    const std::string_view next = words.peek();
    if (!next.empty() && next.size() % 2 == 0 &&
        next.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos)
        throw Unreadable{"the bytes after # must have no spaces between them"};
    while (!words.done()) {
        const std::size_t hash = words.take().find('#');
        if (hash == 3 || hash == 8) throw Unreadable{"two lines have run together"};
    }
}

/// Reads `123#11223344`, `123#R3` or `123##1112233`, and then perhaps a direction.
LineKind read_compact(std::string_view word, Words words, LogFrame& frame) {
    const std::size_t hash = word.find('#');
    frame.id = candump_id(word.substr(0, hash));
    word.remove_prefix(hash + 1);
    frame.sent = is_word(words.peek(), "t") || is_word(words.peek(), "tx");
    check_trailer(words);
    if (word.starts_with('#')) {
        const std::uint32_t flags = number_up_to(word.substr(1, 1), 16, 0xF, "the FD flags");
        frame.fd = true;
        frame.switches_bitrate = (flags & CANFD_BRS) != 0;
        frame.error_passive = (flags & CANFD_ESI) != 0;
        word.remove_prefix(2);
    } else if (word.size() > 2 && word[2] == ':') {
        throw Unreadable{"CAN XL frames are not supported"};
    } else if (word.size() > 2 && word[word.size() - 2] == '_') {
        word.remove_suffix(2);  // a DLC above 8, which still means 8 bytes
    }
    if (word.starts_with('R') || word.starts_with('r')) {
        make_remote(frame);
        if (word.size() > 1)
            frame.length =
                static_cast<std::uint8_t>(number_up_to(word.substr(1), 10, 8, "a length"));
        return LineKind::frame;
    }
    while (!word.empty()) {
        if (word.front() == '.') word.remove_prefix(1);
        if (frame.length == CANFD_MAX_DLEN) throw Unreadable{"it has over 64 bytes"};
        frame.data[frame.length++] = candump_byte(word.substr(0, 2));
        word.remove_prefix(2);
    }
    // SavvyCAN writes an FD frame with one #.
    if (!frame.fd && frame.length > CAN_MAX_DLEN) {
        if (fd_lengths.at(fd_dlc(frame.length)) != frame.length)
            throw Unreadable{"it has over 8 bytes, no ##, and no length of CAN FD"};
        frame.fd = true;
    }
    return words.done() && frame.length < CANFD_MAX_DLEN ? LineKind::frame_or_more_bytes
                                                         : LineKind::frame;
}

/// Reads `123   [2]  11 22`, perhaps after such as `TX B -`, and before the bytes as text.
LineKind read_screen(Words words, LogFrame& frame) {
    std::string_view word = words.take();
    if (is_word(word, "tx") || is_word(word, "rx")) {
        frame.sent = is_word(word, "tx");
        frame.switches_bitrate = words.take() == "B";
        frame.error_passive = words.take() == "E";
        word = words.take();
    }
    frame.id = candump_id(word);
    const std::string_view length = words.take();
    if (!is_length(length)) refuse_word(length, "a length such as [8]");
    const std::string_view digits = length.substr(1, length.size() - 2);
    if (digits.size() > 2) throw Unreadable{"CAN XL frames are not supported"};
    frame.fd = digits.size() == 2;
    frame.length = static_cast<std::uint8_t>(
        frame.fd ? number_up_to(digits, 10, 64, "a length up to 64")
                 : std::min(number_up_to(digits, 16, 15, "a length"), 8U));
    if (is_word(words.peek(), "remote")) {
        make_remote(frame);
        return LineKind::frame;
    }
    if (frame.length > 1 && words.peek().find('`') != std::string_view::npos) {  // by -S
        std::string_view swapped = words.take();
        for (std::size_t i = frame.length; i-- > 0;) {
            const std::string_view byte = swapped.substr(0, swapped.find('`'));
            frame.data[i] = candump_byte(byte);
            swapped.remove_prefix(std::min(swapped.size(), byte.size() + 1));
        }
    } else {
        for (std::size_t i = 0; i < frame.length; ++i) frame.data[i] = candump_byte(words.take());
    }
    if (words.peek().size() == 2 && to_number(words.peek(), 16))
        throw Unreadable{"it has more bytes than its length says"};
    return LineKind::frame;
}

}  // namespace

bool is_candump_line(std::string_view line) {
    if (line.starts_with('(')) return true;
    Words words{line};
    if (has_hash(words.take()) || has_hash(words.peek())) return true;
    if (is_word(words.peek(), "tx") || is_word(words.peek(), "rx")) return true;
    words.take();
    return is_length(words.peek());
}

LineKind read_candump_line(std::string_view line, LogFrame& frame) {
    frame.timed = line.starts_with('(');
    if (frame.timed) {
        const std::size_t end = line.find(')');
        if (end == std::string_view::npos) refuse_word({}, "the \")\" after its time");
        const std::string_view stamp = line.substr(1, end - 1);
        std::optional<Time> time = to_log_time(stamp);
        if (!time) time = to_log_time(trim(stamp));
        if (!time) time = to_date(Words{stamp});
        if (!time) refuse_word(stamp, "a time in seconds");
        frame.time = *time;
        line.remove_prefix(end + 1);
    }
    Words words{line};
    const std::string_view first = words.take();
    frame.channel = first;
    if (const std::string_view second = words.peek(); has_hash(second) && second[0] != '#') {
        words.take();
        return read_compact(second, words, frame);
    }
    if (!has_hash(first)) return read_screen(words, frame);
    frame.channel = "can0";
    return read_compact(first, words, frame);
}

}  // namespace liftbench
