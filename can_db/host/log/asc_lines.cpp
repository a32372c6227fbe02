#include <algorithm>
#include <cctype>

#include <linux/can.h>

#include <liftbench/can_db/host/log/asc_lines.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

// Bits in the flags of a CANFD line, which may also hold a classic frame.
constexpr std::uint32_t asc_remote_flag = 0x10;
constexpr std::uint32_t asc_fd_flag = 0x1000;

bool begins(std::string_view word, std::string_view wanted) {
    return is_word(word.substr(0, wanted.size()), wanted);
}

/// Events that are no CAN frames: the logger's own, and those of other buses and of variables.
bool is_other_event(std::string_view word, std::string_view next) {
    constexpr auto words = std::to_array<std::string_view>(
        {"start", "stop", "end",         "log",   "trigger", "triggerevent", "comment:",
         "sv:",   "tfs:", "//",          "li",    "fr",      "eth",          "afdx",
         "a429",  "gps",  "gps-device:", "kline", "macro",   "diagrequest"});
    const bool lin_or_most =
        (begins(word, "l") || begins(word, "m")) && to_number(word.substr(1), 10);
    return lin_or_most || next == ":=" ||
           std::ranges::any_of(words, [&](std::string_view other) { return is_word(word, other); });
}

/// Events of a CAN channel that are no frames, such as a J1939 message put together from several.
bool is_channel_event(std::string_view word) {
    return begins(word, "stat") || begins(word, "j1939") || begins(word, "overload");
}

/// Parses an ID. The result is not valid if `word` is none.
FrameId asc_id(std::string_view word, int base) {
    const bool extended = word.ends_with('x') || word.ends_with('X');
    if (extended) word.remove_suffix(1);
    const std::uint32_t number = to_number(word, base).value_or(UINT32_MAX);
    return extended ? FrameId::extended(number) : FrameId::standard(number);
}

/// The ID in a field such as `ID = 291x`, which is always decimal.
FrameId stated_id(Words trailer) {
    while (!trailer.done()) {
        if (is_word(trailer.take(), "id") && trailer.take() == "=")
            return asc_id(trailer.take(), 10);
    }
    return {};
}

/// `rest` begins with d and the length.
bool can_only_be_decimal(std::string_view id, Words rest) {
    const FrameId decimal = asc_id(id, 10);
    if (!decimal.valid()) return false;
    if (decimal.number() > 9 && stated_id(rest) == decimal) return true;
    rest.take();
    bool three_digits = false;
    for (std::uint32_t left = to_number(rest.take(), 10).value_or(0); left > 0; --left) {
        const std::uint32_t byte = to_number(rest.take(), 10).value_or(UINT32_MAX);
        if (byte > 0xFF) return false;
        three_digits = three_digits || byte >= 100;
    }
    return three_digits;
}

/// False for a request to send, which is followed by the frame itself.
bool read_direction(std::string_view word, LogFrame& frame) {
    if (is_word(word, "txrq")) return false;
    frame.sent = is_sent(word);
    return true;
}

/// A DLC above 8 means 8 bytes. But some writers put FD frames in this form, with their DLC or
/// their length in either base, and then the bytes that follow tell.
std::size_t classic_length(std::string_view word, int base, Words bytes) {
    const std::uint32_t code =
        number_up_to(word, word.size() == 1 ? 16 : base, 0x64, "the number of bytes");
    if (code <= 8) return code;
    std::size_t given = 0;
    while (to_number(bytes.take(), base).value_or(UINT32_MAX) <= 0xFF) ++given;
    const bool is_dlc = code < fd_lengths.size();
    if (given > 8 && given <= CANFD_MAX_DLEN &&
        (given == code || given == to_number(word, 10) || (is_dlc && given == fd_lengths[code])))
        return given;
    if (!is_dlc || given > 8) refuse_word(word, "the number of bytes that follow");
    return 8;
}

}  // namespace

LineKind AscLines::read(std::string_view line, LogFrame& frame) {
    Words words{line};
    const std::optional<Time> time = to_log_time(words.peek());
    if (!time) {
        read_header(words);
        recognised_ = true;
        return LineKind::no_frame;
    }
    words.take();
    time_ = relative_ ? within_log_times(time_ + *time) : *time;
    frame.time = time_;
    const LineKind kind = read_event(words, frame);
    recognised_ = true;
    return kind;
}

void AscLines::read_header(Words words) {
    const std::string_view first = words.take();
    if (is_word(first, "date")) {
        origin_ = to_date(words);
    } else if (is_word(first, "base") || is_word(first, "timestamps")) {
        if (is_word(first, "base")) {
            const std::string_view base = words.take();
            if (!is_word(base, "hex") && !is_word(base, "dec")) refuse_word(base, "hex or dec");
            base_ = fd_base_ = is_word(base, "hex") ? 16 : 10;
            base_known_ = true;
        }
        relative_ = false;
        while (!words.done() && !relative_) relative_ = is_word(words.take(), "relative");
    } else if (is_word(first, "begin") && begins(words.take(), "trigger")) {
        block_date_ = to_date(words);
        if (!origin_) origin_ = block_date_;
    } else if (!(is_word(first, "end") && begins(words.peek(), "trigger")) &&
               !begins(is_word(first, "no") ? words.peek() : first, "intern")) {
        refuse_word(first, "a time, or a line of candump or of an ASC header");
    }
}

LineKind AscLines::read_event(Words words, LogFrame& frame) {
    const std::string_view word = words.take();
    if (is_word(word, "canfd") && is_word(words.peek(), "start")) return LineKind::no_frame;
    if (is_word(word, "canfd")) return read_fd(words, frame);
    if (to_number(word, 10)) {
        frame.channel = word;
        return read_classic(words, frame);
    }
    if (is_word(word, "can") && to_number(words.take(), 10) && is_channel_event(words.peek()))
        return LineKind::no_frame;
    if (is_word(word, "canxl")) throw Unreadable{"CAN XL frames are not supported"};
    if (!is_other_event(word, words.peek())) refuse_word(word, "a channel's number, or CANFD");
    // python-can dates the header by when it wrote it, and the block by its first frame.
    if (is_word(word, "start") && block_date_) origin_ = block_date_;
    return LineKind::no_frame;
}

/// Reads `123x  Rx  d 2 11 22`, and then perhaps such as `Length = 112000 BitCount = 59 ID = 291x`.
LineKind AscLines::read_classic(Words words, LogFrame& frame) {
    const std::string_view id = words.take();
    if (is_word(id, "errorframe")) return make_bus_error(frame);
    const bool directed = begins(words.peek(), "rx") || begins(words.peek(), "tx");
    if (!directed && is_channel_event(id)) return LineKind::no_frame;
    if (!read_direction(words.take(), frame)) return LineKind::no_frame;
    if (!base_known_ && can_only_be_decimal(id, words)) {
        base_known_ = true;
        base_ = fd_base_ = 10;
        guessed_wrong_ = any_frame_;
    }
    any_frame_ = true;
    frame.id = read_id(id, base_, words, frame.channel);
    const std::string_view type = words.take();
    if (is_word(type, "r")) {
        frame.id = frame.id.as_remote();
        const std::uint32_t length = to_number(words.peek(), 16).value_or(0);
        frame.length = static_cast<std::uint8_t>(std::min(length, 8U));
        return LineKind::frame;
    }
    if (!is_word(type, "d")) refuse_word(type, "d or r");
    const std::string_view length = words.take();
    frame.length = static_cast<std::uint8_t>(classic_length(length, base_, words));
    frame.fd = frame.length > CAN_MAX_DLEN;
    return read_bytes(words, base_, frame);
}

/// Reads a CANFD line: channel, direction, ID, perhaps a name, BRS, ESI, DLC, length and bytes;
/// then perhaps duration, bit count, flags and more.
LineKind AscLines::read_fd(Words words, LogFrame& frame) {
    frame.channel = words.take();
    number_up_to(frame.channel, 10, UINT32_MAX, "a channel's number");
    if (is_channel_event(words.peek())) return LineKind::no_frame;
    if (!read_direction(words.take(), frame)) return LineKind::no_frame;
    const std::string_view id = words.take();
    if (is_word(id, "errorframe")) return make_bus_error(frame);
    if (words.peek() != "0" && words.peek() != "1") words.take();
    frame.switches_bitrate = number_up_to(words.take(), 2, 1, "BRS, as 0 or 1") != 0;
    frame.error_passive = number_up_to(words.take(), 2, 1, "ESI, as 0 or 1") != 0;
    const std::string_view code = words.take();
    const std::uint32_t dlc = number_up_to(code, code.size() == 1 ? 16 : 10, 15, "a DLC");
    frame.length = static_cast<std::uint8_t>(number_up_to(words.take(), 10, 64, "a length"));
    const int base = base_of_fd(id, words, frame.length);
    frame.id = read_id(id, base, words, frame.channel);
    const LineKind kind = read_bytes(words, base, frame);

    words.take();
    words.take();
    const std::uint32_t flags = to_number(words.take(), 16).value_or(asc_fd_flag);
    if (frame.length == 0 && (dlc > 0 || (flags & asc_remote_flag) != 0)) {
        frame.id = frame.id.as_remote();
        frame.length = static_cast<std::uint8_t>(std::min(dlc, 8U));
        frame.switches_bitrate = frame.error_passive = false;
        return kind;
    }
    frame.fd = (flags & asc_fd_flag) != 0 || frame.length > CAN_MAX_DLEN ||
               frame.switches_bitrate || frame.error_passive;
    return kind;
}

/// Under `base dec`, some logs of Vector's tools still have CANFD lines in hexadecimal, and others
/// do not. A line that could be either goes by the last that could not.
int AscLines::base_of_fd(std::string_view id, Words bytes, std::size_t length) {
    if (base_ == 16) return 16;
    if (id.ends_with('x') || id.ends_with('X')) id.remove_suffix(1);
    bool letters = to_number(id, 16) && !to_number(id, 10);
    bool zero_padded = false;
    for (std::size_t i = 0; i < length; ++i) {
        const std::string_view byte = bytes.take();
        if (byte.size() != 2) return fd_base_ = 10;
        letters = letters || !to_number(byte, 10);
        zero_padded = zero_padded || byte.front() == '0';
    }
    // Vector's tools pad decimal bytes with spaces, and are known by the fields after them.
    if (letters || (zero_padded && to_number(bytes.peek(), 10).value_or(0) > 0)) fd_base_ = 16;
    return fd_base_;
}

/// A number; or a message's name, whose ID a later field or the DBC gives.
FrameId AscLines::read_id(std::string_view word, int base, Words trailer,
                          std::string_view channel) const {
    FrameId id;
    // A name such as B2 is a number too.
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0) {
        id = stated_id(trailer);
        const dbc::Message* message = names_ ? names_(channel).find(word) : nullptr;
        if (!id.valid() && message != nullptr) id = message->id;
    }
    if (!id.valid()) id = asc_id(word, base);
    if (!id.valid()) id = FrameId::extended(to_number(word, base).value_or(UINT32_MAX));
    if (!id.valid()) refuse_word(word, "an ID, or the name of a message in the DBC");
    return id;
}

}  // namespace liftbench
