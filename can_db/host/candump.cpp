#include <array>
#include <charconv>

#include <fmt/compile.h>
#include <linux/can.h>

#include <liftbench/can_db/host/candump.hpp>
#include <liftbench/can_db/support/text.hpp>

namespace liftbench {
namespace {

char* write_id(char* out, FrameId id) {
    return id.is_extended() ? fmt::format_to(out, FMT_COMPILE("{:08X}"), id.number())
                            : fmt::format_to(out, FMT_COMPILE("{:03X}"), id.number());
}

/// Room for the longest frame: its ID, `##`, its flags and 64 bytes.
using FrameText = std::array<char, 8 + 3 + 128 + 2>;

char* write_frame(char* out, const BusFrame& frame) {
    out = frame.id.valid() ? write_id(out, frame.id)
                           : fmt::format_to(out, FMT_COMPILE("{:08X}"), frame.id.raw());
    *out++ = '#';
    if (frame.fd) {
        *out++ = '#';
        *out++ = static_cast<char>('0' + (frame.switches_bitrate ? CANFD_BRS : 0) +
                                   (frame.error_passive ? CANFD_ESI : 0));
    }
    if (frame.id.is_remote()) {
        *out++ = 'R';
        if (frame.length > 0) *out++ = static_cast<char>('0' + frame.length);
    }
    for (const std::uint8_t byte : frame.bytes())
        out = fmt::format_to(out, FMT_COMPILE("{:02X}"), byte);
    return out;
}

}  // namespace

std::string hex_id(FrameId id) {
    std::array<char, 8> text{};
    return {text.data(), write_id(text.data(), id)};
}

BusFrame parse_frame(std::string_view text, const Location& where) {
    const auto fault = [&](std::string_view cause) {
        return InputError{where, fmt::format("{} is not a frame: {}; write it as for cansend, such "
                                             "as 123#DEADBEEF, 00000100#01 or 123##1AABB",
                                             quote(text), cause)};
    };
    const auto hex = [&](std::string_view number) {
        std::uint32_t value = 0;
        const auto [rest, error] =
            std::from_chars(number.data(), number.data() + number.size(), value, 16);
        if (error != std::errc{} || rest != std::to_address(number.end()))
            throw fault(quote(number) + " is not hexadecimal");
        return value;
    };
    std::string plain = lower(text);
    std::erase_if(plain, [](char c) { return c == '.' || c == ' '; });
    const std::size_t mark = plain.find('#');
    if (mark != 3 && mark != 8) throw fault("its ID needs 3 digits, or 8 if extended, and then #");
    const std::uint32_t number = hex(plain.substr(0, mark));
    BusFrame frame{mark == 3 ? FrameId::standard(number) : FrameId::extended(number)};
    if (!frame.id.valid()) throw fault("the highest IDs are 7FF and 1FFFFFFF");

    std::string data = plain.substr(mark + 1);
    frame.fd = data.starts_with('#');
    if (frame.fd) {
        if (data.size() % 2 != 0) throw fault("## needs one digit of flags, and then two a byte");
        const std::uint32_t flags = hex(data.substr(1, 1));
        frame.switches_bitrate = (flags & CANFD_BRS) != 0;
        frame.error_passive = (flags & CANFD_ESI) != 0;
        data.erase(0, 2);
    }
    const bool remote = !frame.fd && data.starts_with('r');
    if (!remote && data.size() % 2 != 0) throw fault("each byte needs two digits");
    const std::size_t length = remote ? hex("0" + data.substr(1)) : data.size() / 2;
    if (length > (frame.fd ? 64U : 8U))
        throw fault(frame.fd ? "it has over 64 bytes" : "it has over 8 bytes");
    frame.length = fd_lengths.at(fd_dlc(length));  // padded with zeros, as by cansend
    if (remote) return {frame.id.as_remote(), frame.length};
    for (std::size_t i = 0; i < length; ++i)
        frame.data[i] = static_cast<std::uint8_t>(hex(data.substr(2 * i, 2)));
    return frame;
}

std::string format_frame(const BusFrame& frame) {
    FrameText text{};
    return {text.data(), write_frame(text.data(), frame)};
}

void append_candump_line(std::string& log, Time time, std::string_view interface,
                         const BusFrame& frame) {
    FrameText text;  // NOLINT(*-member-init)
    const auto micros = std::chrono::floor<std::chrono::microseconds>(time).count();
    log.append(text.data(), micros >= 0
                                ? fmt::format_to(text.data(), FMT_COMPILE("({:010}.{:06}) "),
                                                 micros / 1'000'000, micros % 1'000'000)
                                : fmt::format_to(text.data(), "(-{:09}.{:06}) ",
                                                 -micros / 1'000'000, -micros % 1'000'000));
    log += interface;

    char* out = text.data();
    *out++ = ' ';
    out = write_frame(out, frame);
    *out++ = '\n';
    log.append(text.data(), out);
}

}  // namespace liftbench
